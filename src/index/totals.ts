// In the file, `totals` is a plain view with a row per call, which is right for any reader. Our own connection
// hides it behind a view of the same name over sums per day, so the same query files run in milliseconds.
import { addDays } from 'date-fns/addDays';
import { lightFormat } from 'date-fns/lightFormat';
import { startOfDay } from 'date-fns/startOfDay';
import { MAX_TIME, MIN_TIME } from '../base/times.ts';
import type { Filters } from '../model/filters.ts';
import type { Index } from './connection.ts';
import { HAS_FAILED, IS_SHOWN, ORIGIN, WAS_STOPPED } from './schema.ts';

const SUM_UP = `
  INSERT INTO span_totals
  SELECT :span, min(c.ts), route, ${ORIGIN} AS origin, verdict, meant_server, rivals, collides_with, twins, is_write,
    count(*), sum(${HAS_FAILED}), total(result_bytes), max(id), '[' || coalesce(group_concat(duration_ms), '') || ']',
    sum(${WAS_STOPPED})
  FROM call_rows c LEFT JOIN verdicts USING (seq)
  WHERE c.ts >= :since AND c.ts < :until AND ${IS_SHOWN} AND coalesce(:session, '') IN ('', session)
  GROUP BY route, origin, verdict, meant_server, rivals, collides_with, twins, is_write`;

const QUICK_VIEW = `
  CREATE TEMP TABLE chosen (span INTEGER PRIMARY KEY, day TEXT, session TEXT);
  CREATE TEMP VIEW totals AS
  SELECT ts, day, store, server_name, tool_name, client, client_id, project, session, origin, gap,
    coalesce(verdict, 'uncontested') AS verdict, meant_server, coalesce(rivals, '[]') AS rivals, collides_with,
    twins, is_write, calls, failures, result_bytes, call_id, durations, stopped
  FROM chosen CROSS JOIN span_totals USING (span) CROSS JOIN routes USING (route)`;

/** The local day around `ts`, cut where a prefix changed so that before and after can be told apart. */
function spanAround(ts: string, prefixChanges: string[]): { since: string; until: string } {
  const midnight = startOfDay(new Date(ts));
  const next = startOfDay(addDays(midnight, 1));
  const edges = [
    midnight.toISOString(),
    next.getUTCFullYear() > 9999 ? MAX_TIME : next.toISOString(),
    ...prefixChanges,
  ].sort();
  return {
    since: edges.findLast((edge) => edge <= ts) ?? MIN_TIME,
    until: edges.find((edge) => edge > ts) ?? MAX_TIME,
  };
}

/** Makes `totals` quick on this connection, and limits it to the period and session of `filters`. */
export function sumUp(index: Index, { since = MIN_TIME, until = MAX_TIME, session }: Filters): void {
  const prefixChanges = index.column<string>('SELECT started FROM presences WHERE prefix_changed');
  const firstCall = (from: string) =>
    index.value<string>('SELECT min(ts) FROM call_rows WHERE ts >= ? AND ts < ?', from, until);
  index.db.exec(QUICK_VIEW);
  index.transaction(() => {
    index.run('DELETE FROM spans WHERE NOT reusable');
    for (let ts = firstCall(since); ts; ) {
      const whole = spanAround(ts, prefixChanges);
      const part = {
        since: since > whole.since ? since : whole.since,
        until: until < whole.until ? until : whole.until,
      };
      const reusable = !session && part.since === whole.since && part.until === whole.until;
      let span = reusable
        ? index.value('SELECT span FROM spans WHERE since = :since AND until = :until', part)
        : undefined;
      if (span === undefined) {
        span = index.run(
          'INSERT INTO spans VALUES (NULL, ?, ?, ?)',
          part.since,
          part.until,
          Number(reusable),
        ).lastInsertRowid;
        index.run(SUM_UP, { ...part, span, session: session ?? null });
      }
      index.run(
        'INSERT INTO chosen VALUES (?, ?, ?)',
        span,
        lightFormat(new Date(ts), 'yyyy-MM-dd'),
        session,
      );
      ts = firstCall(part.until);
    }
  });
}
