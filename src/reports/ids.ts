// Any id may be shortened, as long as only one call or conversation starts that way.
import { distinct } from '../base/collections.ts';
import { UserError } from '../base/errors.ts';
import { listOf } from '../base/wording.ts';
import type { Index } from '../index/connection.ts';

const MAX_CANDIDATES = 4;

const startsWith = (column: string) => `${column} >= :start AND ${column} < :start || char(1114111)`;

function onlyOne(typed: string, found: string[], what: string): string | undefined {
  if (found.includes(typed)) return typed;
  if (found.length <= 1) return found[0];
  throw new UserError(
    `Several ${what} have an id that starts with "${typed}", such as ${listOf(found.slice(0, MAX_CANDIDATES))}. Give more of it.`,
  );
}

const CALL_IDS = `
  SELECT min(id) FROM observations WHERE ${startsWith('id')} AND id GLOB :pattern AND NOT pruned
  GROUP BY call ORDER BY 1 LIMIT ${MAX_CANDIDATES}`;

/** A wrapper's ids differ only in their last number, so `k3f9-17` is short for `k3f9x2m81qd7c-17`. */
export function expandCallId(index: Index, typed: string): string | undefined {
  if (index.value('SELECT 1 FROM observations WHERE id = ?', typed)) return typed;
  const find = (start: string, pattern: string) =>
    start ? index.column<string>(CALL_IDS, { start, pattern }) : [];
  const [, session = '', number] = /^(.+)(-\d+)$/.exec(typed) ?? [];
  const found = find(typed, '*');
  return onlyOne(typed, found.length > 0 ? found : find(session, `*${number}`), 'calls');
}

const SESSION_IDS = [
  `SELECT DISTINCT conversation FROM call_rows WHERE ${startsWith('conversation')}`,
  `SELECT DISTINCT host FROM connection_rows WHERE ${startsWith('host')} AND NOT imported`,
  `SELECT DISTINCT session FROM connection_rows WHERE ${startsWith('session')}`,
];

/** The conversation, or the wrapper's session, that an id or the start of one names. */
export function expandSessionId(index: Index, typed: string): string | undefined {
  const found = SESSION_IDS.flatMap((sql) =>
    index.column<string>(`${sql} ORDER BY 1 LIMIT ${MAX_CANDIDATES}`, { start: typed }),
  );
  return onlyOne(typed, distinct(found), 'conversations');
}
