// The calls that went astray, or may have, and that nobody has looked at yet.
import type { Index } from '../../index/connection.ts';
import { matchesFilters, parametersOf } from '../../index/filters.ts';
import { WAS_STOPPED } from '../../index/schema.ts';
import type { Filters } from '../../model/filters.ts';
import { needsAttention } from '../calls.ts';

export const HAS_LANDED = "is_write AND outcome NOT IN ('blocked', 'rejected', 'error', 'soft_error')";

/** Like calls of one tool. An `undecided` one is here because it is a write whose name collided. */
export interface OpenCalls {
  verdict: 'wrong' | 'suspect' | 'undecided';
  server_name: string;
  tool_name: string;
  meant_server: string | null;
  collided: number;
  /** They are writes that were neither stopped nor refused by the server, so they may have left something behind. */
  landed: number;
  calls: number;
  stopped: number;
  last_seen: string;
  /** The latest. */
  call_id: string;
}

const openCalls = (withUnchecked: boolean) => `
  SELECT verdict, server_name, tool_name, meant_server, collides_with NOT NULL AS collided,
    ${HAS_LANDED} AS landed,
    count(*) AS calls, sum(${WAS_STOPPED}) AS stopped, max(c.ts) AS last_seen, id AS call_id
  FROM verdicts v CROSS JOIN call_rows c USING (seq) CROSS JOIN call_targets USING (target)
  WHERE ${needsAttention(withUnchecked)} AND NOT pruned AND ${matchesFilters('v.ts')}
  GROUP BY verdict, server_name, tool_name, meant_server, collided, landed
  ORDER BY landed DESC, last_seen DESC`;

export const queryOpenCalls = (index: Index, filters: Filters, withUnchecked: boolean) =>
  index.all<OpenCalls>(openCalls(withUnchecked), parametersOf(filters));
