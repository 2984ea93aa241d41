// How a server's command line is shown to its user: by the log's rules for a command, and with no query in a URL.

import { MASK, maskText } from '../record/mask.ts';
import { shellWord } from '../record/printable.ts';
import { summarizeServerCommand } from '../record/privacy/shell.ts';
import { summarizeUrlsIn } from '../record/privacy/url.ts';

const QUERY_VALUE = /([?&][^\s=&?]{1,100}=)[^\s&#"']+/g;

/** Stricter than the log about URLs: nobody needs a URL's query to know their own entry. */
export const masked = (text: string, secrets: string[]) =>
  maskText(summarizeUrlsIn(text).replace(QUERY_VALUE, `$1${MASK}`), secrets);

/** A command for people to read. */
export const maskedCommand = (words: string[], secrets: string[]) =>
  summarizeServerCommand(words)
    .map((word) => shellWord(masked(word, secrets)))
    .join(' ');
