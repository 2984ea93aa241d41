import type { Span } from './json-spans.ts';
import { isSecretName } from './secret-names.ts';

const INSERT = /\(([^()]{1,2000})\)\s{0,20}values\s{0,20}(?=\()/gi;
const TOKEN = /'(?:[^']|'')*'?|\d+|[(),;]/g;

/** The literals that an INSERT gives to columns with secret names, in every row. */
export function insertedSecrets(sql: string): Span[] {
  const spans: Span[] = [];
  INSERT.lastIndex = 0;
  for (let insert = INSERT.exec(sql); insert; insert = INSERT.exec(sql)) {
    const secret = (insert[1] as string).split(',').map((column) => isSecretName(column.trim()));
    if (!secret.includes(true)) continue;
    let depth = 0;
    let column = 0;
    TOKEN.lastIndex = INSERT.lastIndex;
    for (let token = TOKEN.exec(sql); token && token[0] !== ';'; token = TOKEN.exec(sql)) {
      const { 0: text, index: start } = token;
      if (text === '(') column = ++depth === 1 ? 0 : column;
      else if (text === ')') depth--;
      else if (text === ',') column += Number(depth === 1);
      else if (depth > 0 && secret[column]) spans.push({ start, end: start + text.length });
      INSERT.lastIndex = TOKEN.lastIndex;
    }
  }
  return spans;
}
