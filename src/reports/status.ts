// Facts about the index as a whole.
import { hash } from 'node:crypto';
import type { Index } from '../index/connection.ts';
import { unreadableLines } from '../index/ingest/files.ts';
import { selectFiltered } from './queries.ts';

export const hasCalls = (index: Index) => index.value('SELECT 1 FROM call_rows LIMIT 1') === 1;

export function queryIndexSize(index: Index): { calls: number; unreadable_lines: number } {
  const [total] = selectFiltered<{ calls: number | null }>(
    index,
    'SELECT sum(calls) AS calls FROM totals',
    {},
  );
  return { calls: total?.calls ?? 0, unreadable_lines: unreadableLines(index) };
}

/** A text that changes with any new call, session, label or rule. */
export const queryStamp = (index: Index) =>
  hash(
    'sha1',
    `${index.meta('build')} ${index.meta('rules')} ${index.value('SELECT total(size) FROM files')}`,
  );
