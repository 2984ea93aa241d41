import { MASK, maskText } from '../record/mask.ts';
import { shellWord } from '../record/printable.ts';

const QUERY_VALUE = /([?&][^\s=&?]{1,100}=)[^\s&#"']+/g;
const SETTING = /^([A-Za-z_][\w.-]*(?:=|: )).+/s;

/** Stricter than the log, which must keep identifiers: nobody needs a URL's query to know their own entry. */
export const masked = (text: string, secrets: string[]) =>
  maskText(text.replace(QUERY_VALUE, `$1${MASK}`), secrets);

/** A command for people to read. The value of each `NAME=value` is hidden, whatever its name. */
export const maskedCommand = (words: string[], secrets: string[]) =>
  words.map((word) => shellWord(masked(word.replace(SETTING, `$1${MASK}`), secrets))).join(' ');
