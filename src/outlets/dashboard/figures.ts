import { hash } from 'node:crypto';
import type { Index } from '../../index/connection.ts';
import type { Stores } from '../../index/stores.ts';
import type { Filters } from '../../model/filters.ts';
import { runQuery } from '../../reports/named-queries.ts';
import { queryCoverage } from '../../reports/overview/coverage.ts';
import { queryOverview } from '../../reports/overview/overview.ts';
import type { Overview } from '../../reports/overview/shape.ts';
import type { ContestedName } from '../../views/html/routing.ts';

/** Changes with any new call, session, label or rule. */
export const stampOf = (index: Index) =>
  hash(
    'sha1',
    `${index.meta('build')} ${index.meta('rules')} ${index.value('SELECT total(size) FROM files')}`,
  );

/** The overview's figures. The latest are kept until the stores change, since every drill-down ends by going back. */
export function figuresReader(stores: Stores) {
  let latest: { key: string; overview: Overview; contested: ContestedName[] } | undefined;
  return (index: Index, filters: Filters) => {
    const key = JSON.stringify([stampOf(index), filters]);
    // Coverage also reads the clients' configs, of which the stamp knows nothing.
    if (latest?.key === key) latest.overview.coverage = queryCoverage(index, stores, filters);
    else {
      const contested = runQuery<ContestedName>(index, 'contested-names', filters);
      latest = { key, overview: queryOverview(index, stores, filters, true), contested };
    }
    return latest;
  };
}
