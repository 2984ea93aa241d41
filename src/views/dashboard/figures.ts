import { hash } from 'node:crypto';
import type { Overview } from '../../analysis/overview.ts';
import type { Connection } from '../../db/connection.ts';
import type { Filters } from '../../db/filters.ts';
import { runQuery } from '../../db/named-queries.ts';
import { coverageOf } from '../../db/overview/coverage.ts';
import { overviewOf } from '../../db/overview/overview.ts';
import type { Stores } from '../../db/stores.ts';
import type { ContestedName } from './routing.ts';

/** Changes with any new call, session, label or rule. */
export const stampOf = (index: Connection) =>
  hash(
    'sha1',
    `${index.meta('build')} ${index.meta('rules')} ${index.value('SELECT total(size) FROM files')}`,
  );

/** The overview's figures. The latest are kept until the stores change, since every drill-down ends by going back. */
export function figuresReader(stores: Stores) {
  let latest: { key: string; overview: Overview; contested: ContestedName[] } | undefined;
  return (index: Connection, filters: Filters) => {
    const key = JSON.stringify([stampOf(index), filters]);
    // Coverage also reads the clients' configs, of which the stamp knows nothing.
    if (latest?.key === key) latest.overview.coverage = coverageOf(index, stores, filters);
    else {
      const contested = runQuery<ContestedName>(index, 'contested-names', filters);
      latest = { key, overview: overviewOf(index, stores, filters, true), contested };
    }
    return latest;
  };
}
