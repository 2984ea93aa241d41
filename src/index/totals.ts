// The view `totals` has a row per call, which is right for any reader but slow for a report on a large store.
// So the index also keeps sums of the calls before today, and `withQuickTotals` runs a query on those.
import { hash } from 'node:crypto';
import { addDays } from 'date-fns/addDays';
import { addMonths } from 'date-fns/addMonths';
import { lightFormat } from 'date-fns/lightFormat';
import { startOfDay } from 'date-fns/startOfDay';
import { startOfMonth } from 'date-fns/startOfMonth';
import { MAX_TIME, MIN_TIME } from '../base/times.ts';
import type { Filters } from '../model/filters.ts';
import type { Index } from './connection.ts';
import { IN_SESSION } from './filters.ts';
import { HAS_FAILED, IS_LIKELY_RIGHT, WAS_STOPPED } from './schema.ts';

/**
 * One way to sum calls. Sums by day, tool and project at once would be nearly as many as the calls, so each way
 * leaves out some columns of `totals`.
 */
interface Rollup {
  unit: string;
  startOf(date: Date): Date;
  add(date: Date, units: number): Date;
  groups: string;
  durations: string;
  lacks: RegExp;
}

const BY_DAY: Rollup = {
  unit: 'day',
  startOf: startOfDay,
  add: addDays,
  groups: 'server_name, client, client_id, attribution_gap, store',
  durations: 'NULL',
  lacks: /\b(?:project|session|conversation|tool_name|rivals|twins|is_write|durations)\b/,
};

const BY_TOOL: Rollup = {
  unit: 'month',
  startOf: startOfMonth,
  add: addMonths,
  groups: 'target, rivals, twins, is_write',
  durations: "'[' || coalesce(group_concat(duration_ms), '') || ']'",
  lacks: /\b(?:project|session|conversation|day)\b/,
};

const ROLLUPS = [BY_DAY, BY_TOOL];

/** The filters that stored sums cannot answer. They are applied while calls are summed. */
type Narrowing = Record<'tool' | 'project' | 'session', string | null>;
const NO_NARROWING: Narrowing = { tool: null, project: null, session: null };

/** Its columns are those of the table span_totals. */
const sumCalls = ({ groups, durations }: Rollup) => `
  SELECT :span AS span, min(c.ts) AS ts, target, origin, verdict, meant_server, rivals, collides_with,
    twins, is_write, count(*) AS calls, sum(${HAS_FAILED}) AS failures, total(result_bytes) AS result_bytes,
    max(id) AS call_id, ${durations} AS durations,
    sum(${WAS_STOPPED}) AS stopped, sum(${IS_LIKELY_RIGHT}) AS likely_right, max(c.ts) AS last_ts, sources
  FROM call_rows c CROSS JOIN call_targets USING (target) LEFT JOIN verdicts USING (seq)
  WHERE c.ts >= :since AND c.ts < :until AND NOT pruned AND ${IN_SESSION}
    AND (:project IS NULL OR project = :project) AND (:tool IS NULL OR tool_name = :tool)
  GROUP BY ${groups}, sources, verdict, meant_server, collides_with`;

const STORED_SUMS = 'SELECT * FROM span_totals WHERE span = :span';

/** Gives sums the columns of the view `totals`. */
const asTotals = (sums: string) => `
  SELECT ts, :day, store, server_name, tool_name, client, client_id, :project, :session, origin, attribution_gap,
    coalesce(verdict, 'uncontested'), meant_server, coalesce(rivals, '[]'), collides_with, twins, is_write,
    calls, failures, CAST(result_bytes AS INTEGER), call_id, durations, stopped, likely_right, last_ts, sources,
    :session
  FROM (${sums}) CROSS JOIN call_targets USING (target)`;

interface Span {
  unit: string;
  day: string;
  since: string;
  until: string;
}

const startOfToday = () => startOfDay(new Date()).toISOString();

/** The local days or months of a period that have calls. They are cut to the period, and where today begins. */
function* spansWithCalls(index: Index, rollup: Rollup, since: string, until: string): Generator<Span> {
  const firstCall = (from: string) =>
    index.value<string>('SELECT min(ts) FROM call_rows WHERE ts >= ? AND ts < ?', from, until);
  const today = startOfToday();
  for (let from = since, ts = firstCall(from); ts; ts = firstCall(from)) {
    const start = rollup.startOf(new Date(ts));
    const next = rollup.startOf(rollup.add(start, 1));
    const ends = [next.getUTCFullYear() > 9999 ? MAX_TIME : next.toISOString(), until];
    const [end = until] = (ts < today ? [...ends, today] : ends).sort();
    const [, begin = from] = [start.toISOString(), from].sort();
    yield { unit: rollup.unit, day: lightFormat(new Date(ts), 'yyyy-MM-dd'), since: begin, until: end };
    from = end;
  }
}

const findStored = (index: Index, { unit, since, until }: Span) =>
  index.value<number>('SELECT span FROM spans WHERE unit = ? AND since = ? AND until = ?', [
    unit,
    since,
    until,
  ]);

/** Sums each span before today that has no sums yet. A sync deletes the sums of the spans that it changes. */
export function storeSums(index: Index): void {
  for (const rollup of ROLLUPS) {
    const spans = [...spansWithCalls(index, rollup, MIN_TIME, startOfToday())];
    for (const missing of spans.filter((span) => !findStored(index, span))) {
      index.transaction(() => {
        // This month's sums of an earlier day are replaced.
        index.run('DELETE FROM spans WHERE unit = :unit AND since = :since', missing);
        const span = index.run(
          'INSERT INTO spans VALUES (NULL, :unit, :since, :until)',
          missing,
        ).lastInsertRowid;
        index.run(`INSERT INTO span_totals ${sumCalls(rollup)}`, { ...missing, ...NO_NARROWING, span });
      });
    }
  }
}

/** Returns the name of a temporary table with the sums that the filters need, which is filled on first use. */
function periodTotals(index: Index, rollup: Rollup, filters: Filters): string {
  const { since = MIN_TIME, until = MAX_TIME } = filters;
  const narrowing: Narrowing = {
    tool: (rollup === BY_DAY && filters.tool) || null,
    project: filters.project || null,
    session: filters.session || null,
  };
  const table = `totals_${hash('sha1', JSON.stringify([rollup.unit, since, until, narrowing]))}`;
  if (index.value('SELECT 1 FROM sqlite_temp_schema WHERE name = ?', table)) return table;
  index.db.exec(`CREATE TEMP TABLE ${table} AS SELECT * FROM totals LIMIT 0`);
  const isNarrowed = Object.values(narrowing).some(Boolean);
  for (const part of spansWithCalls(index, rollup, since, until)) {
    const span = isNarrowed ? undefined : findStored(index, part);
    const parameters = { ...part, ...narrowing, span: span ?? null };
    index.run(`INSERT INTO ${table} ${asTotals(span ? STORED_SUMS : sumCalls(rollup))}`, parameters);
  }
  return table;
}

const COMMENTS_AND_FILTERS = /--.*|coalesce\(:\w+, ''\) IN \(.*?\)/g;

/**
 * Rewrites one of our own queries so that it reads sums wherever it names `totals`. Its result is the same.
 * A query that names a column which each rollup lacks keeps reading the view.
 */
export function withQuickTotals(index: Index, sql: string, filters: Filters): string {
  const named = sql.replace(IN_SESSION, '').replace(COMMENTS_AND_FILTERS, '');
  const rollup = ROLLUPS.find(({ lacks }) => !lacks.test(named));
  if (!rollup || !/\btotals\b/.test(named)) return sql;
  return `WITH totals AS NOT MATERIALIZED (SELECT * FROM ${periodTotals(index, rollup, filters)})
    SELECT * FROM (${sql.replace(/;\s*$/, '')}\n)`;
}
