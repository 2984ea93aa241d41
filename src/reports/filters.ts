// Checks the filters that a user gave against what the log holds.
import { shellWord } from '../base/printable.ts';
import { didYouMean } from '../base/suggest.ts';
import type { Index } from '../index/connection.ts';
import type { Filters } from '../model/filters.ts';
import { expandSessionId } from './ids.ts';

/** The filters as options of a suggested command, with a leading space. */
export const filterOptions = (filters: Filters) =>
  Object.entries(filters)
    .filter(([, value]) => value)
    .map(([name, value]) => ` --${name} ${shellWord(value)}`)
    .join('');

export const withWholeId = (index: Index, filters: Filters): Filters =>
  filters.session
    ? { ...filters, session: expandSessionId(index, filters.session) ?? filters.session }
    : filters;

const KNOWN_NAMES = {
  server: 'SELECT server_name FROM call_targets UNION SELECT server_name FROM connection_rows',
  tool: "SELECT tool_name FROM call_targets WHERE tool_name != '' UNION SELECT tool_name FROM catalog_tools",
  client: `SELECT client_id FROM call_targets WHERE client_id NOT NULL UNION SELECT client FROM call_targets WHERE client NOT NULL
    UNION SELECT client_id FROM connection_rows WHERE client_id NOT NULL`,
};

/** A sentence for each filter that names something which the log has never seen. */
export function findUnknownNames(index: Index, filters: Filters): string[] {
  return (['server', 'tool', 'client'] as const).flatMap((filter) => {
    const name = filters[filter];
    const known = name ? index.column<string>(KNOWN_NAMES[filter]) : [];
    if (!name || known.length === 0 || known.includes(name)) return [];
    return `The log has no ${filter} named "${name}".${didYouMean(name, known)}`;
  });
}
