// The view `totals` has a row per call, which is right for any reader but slow for a report on a large store.
// So the index also keeps the sums of each finished day, and `withQuickTotals` runs a query on those.
import { hash } from 'node:crypto';
import { addDays } from 'date-fns/addDays';
import { lightFormat } from 'date-fns/lightFormat';
import { startOfDay } from 'date-fns/startOfDay';
import { MAX_TIME, MIN_TIME } from '../base/times.ts';
import type { Filters } from '../model/filters.ts';
import type { Index } from './connection.ts';
import { IN_SESSION } from './filters.ts';
import { HAS_FAILED, IS_LIKELY_RIGHT, WAS_STOPPED } from './schema.ts';

/** Its columns are those of the table span_totals. */
const SUMS = `
  SELECT :span AS span, min(c.ts) AS ts, target, origin, verdict, meant_server, rivals, collides_with,
    twins, is_write, count(*) AS calls, sum(${HAS_FAILED}) AS failures, total(result_bytes) AS result_bytes,
    max(id) AS call_id, '[' || coalesce(group_concat(duration_ms), '') || ']' AS durations,
    sum(${WAS_STOPPED}) AS stopped, sum(${IS_LIKELY_RIGHT}) AS likely_right, max(c.ts) AS last_ts, sources
  FROM call_rows c LEFT JOIN verdicts USING (seq)
  WHERE c.ts >= :since AND c.ts < :until AND NOT pruned AND ${IN_SESSION}
  GROUP BY target, sources, verdict, meant_server, rivals, collides_with, twins, is_write`;

const STORED_SUMS = 'SELECT * FROM span_totals WHERE span = :span';

/** Gives sums the columns of the view `totals`. */
const asTotals = (sums: string) => `
  SELECT ts, :day, store, server_name, tool_name, client, client_id, project, :session, origin, attribution_gap,
    coalesce(verdict, 'uncontested'), meant_server, coalesce(rivals, '[]'), collides_with, twins, is_write,
    calls, failures, CAST(result_bytes AS INTEGER), call_id, durations, stopped, likely_right, last_ts, sources,
    :session
  FROM (${sums}) CROSS JOIN call_targets USING (target)`;

interface Span {
  day: string;
  since: string;
  until: string;
}

/** The local days of a period that have calls. The first and the last are cut to the period. */
function* daysWithCalls(index: Index, since: string, until: string): Generator<Span> {
  const firstCall = (from: string) =>
    index.value<string>('SELECT min(ts) FROM call_rows WHERE ts >= ? AND ts < ?', from, until);
  for (let ts = firstCall(since); ts; ) {
    const midnight = startOfDay(new Date(ts));
    const next = startOfDay(addDays(midnight, 1));
    const [start, end] = [
      midnight.toISOString(),
      next.getUTCFullYear() > 9999 ? MAX_TIME : next.toISOString(),
    ];
    const day = lightFormat(new Date(ts), 'yyyy-MM-dd');
    yield { day, since: since > start ? since : start, until: until < end ? until : end };
    ts = firstCall(end);
  }
}

const findStored = (index: Index, { since, until }: Span) =>
  index.value<number>('SELECT span FROM spans WHERE since = ? AND until = ?', since, until);

/** Sums each finished day that has no sums yet. A sync deletes the sums of the days that it changes. */
export function storeDailySums(index: Index): void {
  const today = startOfDay(new Date()).toISOString();
  const missing = [...daysWithCalls(index, MIN_TIME, today)].filter((day) => !findStored(index, day));
  if (missing.length === 0) return;
  index.transaction(() => {
    for (const { since, until } of missing) {
      const span = index.run('INSERT INTO spans (since, until) VALUES (?, ?)', since, until).lastInsertRowid;
      index.run(`INSERT INTO span_totals ${SUMS}`, { span, since, until, session: null });
    }
  });
}

/** Returns the name of a temporary table with the sums of a period and session, which is filled on first use. */
function periodTotals(index: Index, { since = MIN_TIME, until = MAX_TIME, session }: Filters): string {
  const table = `totals_${hash('sha1', JSON.stringify([since, until, session]))}`;
  if (index.value('SELECT 1 FROM sqlite_temp_schema WHERE name = ?', table)) return table;
  index.db.exec(`CREATE TEMP TABLE ${table} AS SELECT * FROM totals LIMIT 0`);
  for (const day of daysWithCalls(index, since, until)) {
    const span = session ? undefined : findStored(index, day);
    const parameters = { ...day, span: span ?? null, session: session ?? null };
    index.run(`INSERT INTO ${table} ${asTotals(span ? STORED_SUMS : SUMS)}`, parameters);
  }
  return table;
}

/** Rewrites one of our own queries so that it reads sums wherever it names `totals`. Its result is the same. */
export const withQuickTotals = (index: Index, sql: string, filters: Filters) =>
  `WITH totals AS NOT MATERIALIZED (SELECT * FROM ${periodTotals(index, filters)})
   SELECT * FROM (${sql.replace(/;\s*$/, '')}\n)`;
