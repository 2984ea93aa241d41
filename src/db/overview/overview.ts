import { attentionOf } from '../../analysis/attention.ts';
import type { Overview } from '../../analysis/overview.ts';
import type { Connection } from '../connection.ts';
import type { Filters } from '../filters.ts';
import { runQuery } from '../named-queries.ts';
import type { Stores } from '../stores.ts';
import { anomaliesOf } from './anomalies.ts';
import { collisionsOf } from './collisions.ts';
import { coverageOf } from './coverage.ts';
import { usageOf } from './usage.ts';
import { wrongServerOf } from './wrong-server.ts';

const NO_CALLS = { calls: 0, errors: 0, contested: 0, wrong: 0, suspect: 0, right: 0, undecided: 0 };

/** A store without calls keeps its row, or a copy that went stale would pass unnoticed. */
function byStore(index: Connection, { dirs }: Stores, filters: Filters): Overview['stores'] {
  const rows = runQuery<{ store: string } & typeof NO_CALLS>(index, 'calls-by-store', filters);
  const idle = dirs.filter((dir) => !rows.some(({ store }) => store === dir));
  return [...rows, ...idle.map((store) => ({ store, ...NO_CALLS }))];
}

/** Without `withValues` it holds no argument value and no error text, and so is safe to pass on. */
export function overviewOf(
  index: Connection,
  stores: Stores,
  filters: Filters,
  withValues: boolean,
): Overview {
  const verdicts = wrongServerOf(index, filters);
  const { scanCommand, ...collisions } = collisionsOf(index, filters);
  const findings = {
    period: {
      since: filters.since ?? null,
      until: filters.until ?? null,
      time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC',
    },
    calls: verdicts.wrong_server.calls,
    ...usageOf(index, filters),
    stores: stores.dirs.length > 1 ? byStore(index, stores, filters) : undefined,
    ...collisions,
    ...verdicts,
    anomalies: anomaliesOf(index, filters, withValues),
    coverage: coverageOf(index, stores, filters),
  };
  return { ...findings, attention: attentionOf(findings, scanCommand) };
}
