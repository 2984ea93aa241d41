// Facts about the index as a whole.
import { hash } from 'node:crypto';
import { MAX_TIME, MIN_TIME } from '../base/times.ts';
import type { Index } from '../index/connection.ts';
import { unreadableLines } from '../index/ingest/files.ts';
import type { Filters } from '../model/filters.ts';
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

/**
 * A text that changes with any new call, session, label or rule. Under a period that moves with the clock, it also
 * changes when a call enters or leaves the period, and every hour for the rest, such as the times that a page names.
 */
export function queryStamp(index: Index, { since = MIN_TIME, until = MAX_TIME }: Filters): string {
  const parts = [
    index.meta('build'),
    index.meta('rules'),
    index.value('SELECT total(size) FROM files'),
    index.value('SELECT min(ts) FROM call_rows WHERE ts >= ?', since),
    index.value('SELECT max(ts) FROM call_rows WHERE ts < ?', until),
    ...[since, until].map((ts) => ts.slice(0, 'yyyy-mm-ddThh'.length)),
  ];
  return hash('sha1', JSON.stringify(parts));
}
