// How a server's command line is shown to its user: by the log's rules for a command, and with no query in a URL.

import { shellWord } from '../base/printable.ts';
import { MASK, maskText } from '../model/privacy/mask.ts';
import { summarizeServerCommand } from '../model/privacy/shell.ts';
import { summarizeUrlsIn } from '../model/privacy/url.ts';

const QUERY_VALUE = /([?&][^\s=&?]{1,100}=)[^\s&#"']+/g;

/** Stricter than the log about URLs: nobody needs a URL's query to know their own entry. */
export const masked = (text: string, secrets: string[]) =>
  maskText(summarizeUrlsIn(text).replace(QUERY_VALUE, `$1${MASK}`), secrets);

/** A command for people to read. */
export const maskedCommand = (words: string[], secrets: string[]) =>
  summarizeServerCommand(words)
    .map((word) => shellWord(masked(word, secrets)))
    .join(' ');
