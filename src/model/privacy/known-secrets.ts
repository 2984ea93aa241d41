import { MASK, maskText } from './mask.ts';
import { isSecretName } from './secret-names.ts';
import { summarizeServerCommand } from './shell.ts';
import { summarizeUrlsIn } from './url.ts';
import { looksLikePassword } from './word-shapes.ts';

// Masking a value as short or common as these wherever it occurs would shred the log.
const MIN_LENGTH = 4;
const NOT_A_SECRET = /^(?:true|false|none|null|bearer|basic|[/~][\w ./-]*\.[a-z]{2,5})$/i;
const FLAG = /^--?([\w-]+)(?:=(.*))?$/s;

function encodings(secret: string): string[] {
  const plain = [
    secret,
    secret.replace(/^(?:Bearer|Basic|Token) +/i, ''),
    JSON.stringify(secret).slice(1, -1),
  ];
  try {
    return [...plain, encodeURIComponent(secret), decodeURIComponent(secret)];
  } catch {
    return plain;
  }
}

/** The values worth looking for in other text, also as URLs and JSON encode them. */
export const searchable = (secrets: string[]): string[] =>
  [...new Set(secrets.flatMap(encodings))].filter(
    (secret) => secret.length >= MIN_LENGTH && !NOT_A_SECRET.test(secret) && !secret.includes(MASK),
  );

/** The secrets in a server's own environment and arguments, to be masked wherever they turn up. */
export function knownSecrets(env: Record<string, string | undefined>, args: readonly string[]): string[] {
  const found: string[] = [];
  const dropped: string[] = [];
  const search = (text: string) => {
    maskText(text, [], found);
    summarizeUrlsIn(text, dropped);
    for (const [, value] of text.matchAll(/[?&]key=([^\s&#]+)/gi)) found.push(value as string);
  };
  for (const [name, value = ''] of Object.entries(env)) {
    if (isSecretName(name.toUpperCase())) found.push(value);
    // Most variables are plain paths and words, and the wrapper's start should not wait on them.
    if (/[=@]|:[ /]|":|[\w-]{20}/.test(value)) search(value);
  }
  args.forEach((arg, index) => {
    const [, flag, value = args[index + 1]] = FLAG.exec(arg) ?? [];
    if (flag && value && !value.startsWith('--') && isSecretName(flag.toUpperCase())) found.push(value);
    search(arg);
  });
  summarizeServerCommand([...args], dropped);
  // A summary drops much that is harmless, and that must not be masked wherever else it turns up.
  return searchable([
    ...found,
    ...dropped.filter((value) => !/[\s/]/.test(value) && looksLikePassword(value)),
  ]);
}
