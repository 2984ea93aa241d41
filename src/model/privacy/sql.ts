// SQL keeps its shape, tables and numbers. String literals and comments go.
import { MASK } from './mask.ts';

const STATEMENT =
  /^[\s(]*(?:select\s(?=[\s\S]{0,2000}?\bfrom\s|\s{0,9}[\w.]{1,60}\()|with\s+(?:recursive\s+)?\S{1,100}\s+as\s*\(|(?:insert|replace|merge)\s+(?:\w+\s+){0,2}into\s|update\s+\S{1,200}\s+set\s|delete\s+from\s|(?:create|alter|drop)\s+(?:or replace\s+)?(?:user|role|login|table|database|server|secret|subscription|credential)\s+\S{1,200}(?:\s*[(;]|\s+(?:with|identified|password|login|set|add|connection|options)\b)|(?:match|merge|create)\s*\()/i;
const KEYWORD =
  /^[\s(]*(?:--|\/\*|(?:select|with|insert|update|delete|replace|merge|create|alter|drop|truncate|grant|revoke|set|call|exec(?:ute)?|do|declare|begin|start|commit|rollback|pragma|copy|attach|show|explain|describe|desc|use|vacuum|analyze|match|load|change|refresh|optimize|rename|reindex)\b)/i;
// Without the keyword in capitals or some punctuation, "select a plan from the list" is a sentence.
const MORE_THAN_WORDS = /^[\s(]*[A-Z]{4}|[*=(;]|\s['"]|\bwhere\b/;
const SHOUTS_A_LITERAL = /^\s*(?:[A-Z]{2}.*[\s(=]['"]|.*=\s?')/s;

// Each alternative runs to the end of the text if it is never closed, so no text is searched twice.
const QUOTED =
  /'[^']*(?:''[^']*){0,999}(?:'|$)|"[^"]*(?:"|$)|(\$[A-Za-z_]{0,30}\$)[\s\S]*?(?:\1|$)|(?:--|#\s)[^\n]*|\/\*[\s\S]*?(?:\*\/|$)|\b0x[\da-f]{8,}|\bvalues\b|;/gi;
// MySQL and SQLite take a text in double quotes for a string, where others take it for a name.
const BEFORE_A_NAME =
  /(?:^|\.|\b(?:select|distinct|from|join|into|update|table|exists|column|index|where|and|or|on|set|(?:order|group) by|user|role))\s*$/i;
const BEFORE_A_LISTED_NAME = /(?:["(,]\s*|\bas\s+)$/i;

export const startsLikeSql = (text: string) => KEYWORD.test(text.slice(0, 1000));

/** For a text whose argument's name does not say what it is. */
export function looksLikeSql(text: string): boolean {
  const head = text.slice(0, 4000);
  return (
    startsLikeSql(head) && (STATEMENT.test(head) ? MORE_THAN_WORDS.test(head) : SHOUTS_A_LITERAL.test(head))
  );
}

function isName(quoted: string, before: string, after: string, inValues: boolean): boolean {
  if (!/^"[\p{L}_][\p{L}\d_ .-]{0,62}"$/u.test(quoted)) return false;
  if (after === '.' || BEFORE_A_NAME.test(before)) return true;
  return (
    !inValues && /^"[A-Za-z_]+"$/.test(quoted) && BEFORE_A_LISTED_NAME.test(before) && !/\w\($/.test(before)
  );
}

/** What it masks is added to `dropped`. */
export function summarizeSql(sql: string, dropped: string[] = []): string {
  let shape = '';
  let copied = 0;
  let inValues = false;
  for (const { 0: token, 1: dollars, index } of sql.matchAll(QUOTED)) {
    shape += sql.slice(copied, index);
    copied = index + token.length;
    const before = sql.slice(Math.max(0, index - 20), index);
    if (/^(?:;|values)$/i.test(token)) {
      inValues = token !== ';';
      shape += token;
    } else if (token === "''" || isName(token, before, sql.charAt(copied), inValues)) shape += token;
    else if (/^[-#/]/.test(token)) {
      dropped.push(token);
      shape += ' ';
    } else {
      const quote = dollars?.length ?? Number(token[0] !== '0');
      dropped.push(token.slice(quote, token.length - quote));
      shape += `'${MASK}'`;
      // Whether a backslash escapes the quote depends on the database, so there is no telling where this ends.
      if (/\\["']/.test(token)) {
        dropped.push(sql.slice(copied));
        copied = sql.length;
        break;
      }
    }
  }
  return (shape + sql.slice(copied)).replace(/\s+/g, ' ').trim();
}
