// Checks the filters that a user gave against what the log holds, and passes them on to suggested commands.
import { win32 } from 'node:path';
import { shellWord } from '../base/printable.ts';
import { didYouMean } from '../base/suggest.ts';
import type { Index } from '../index/connection.ts';
import { type Stores, storeOptions } from '../index/stores.ts';
import type { Filters } from '../model/filters.ts';
import { expandSessionId } from './ids.ts';
import type { ServerEntry } from './lookups.ts';

const filterOptions = (filters: Filters) =>
  Object.entries(filters)
    .filter(([, value]) => value)
    .map(([name, value]) => ` --${name} ${shellWord(value)}`)
    .join('');

/** What a suggested command needs in order to work where it is pasted. Each has a leading space, or is empty. */
export interface CommandOptions {
  /** For a command that sets something up, and so takes only the user's own store. */
  home: string;
  /** For one that reads the same stores. */
  stores: string;
  /** For one that reads the same calls. */
  calls: string;
}

export const commandOptions = (stores: Stores, filters: Filters): CommandOptions => ({
  home: storeOptions({ ...stores, given: [stores.home] }),
  stores: storeOptions(stores),
  calls: filterOptions(filters) + storeOptions(stores),
});

export const withWholeId = (index: Index, filters: Filters): Filters =>
  filters.session
    ? { ...filters, session: expandSessionId(index, filters.session) ?? filters.session }
    : filters;

/** A config entry belongs to no session, and one without a client or a project holds for all. */
export function entryMatches(entry: ServerEntry, { server, client, project, session }: Filters): boolean {
  const matches = (filter?: string, value?: string) => !filter || !value || filter === value;
  return (
    !session &&
    matches(server, entry.name) &&
    matches(client, entry.client) &&
    matches(project, entry.project)
  );
}

const KNOWN_NAMES = {
  server: 'SELECT server_name FROM call_targets UNION SELECT server_name FROM connection_rows',
  tool: "SELECT tool_name FROM call_targets WHERE tool_name != '' UNION SELECT tool_name FROM catalog_tools",
  client: `SELECT client_id FROM call_targets WHERE client_id NOT NULL UNION SELECT client FROM call_targets WHERE client NOT NULL
    UNION SELECT client_id FROM connection_rows WHERE client_id NOT NULL`,
};

/** A sentence for each filter that names something which the log has never seen. */
export function findUnknownNames(index: Index, filters: Filters): string[] {
  const unknown = (['server', 'tool', 'client'] as const).flatMap((filter) => {
    const name = filters[filter];
    const known = name ? index.column<string>(KNOWN_NAMES[filter]) : [];
    if (!name || known.length === 0 || known.includes(name)) return [];
    return `The log has no ${filter} named "${name}".${didYouMean(name, known)}`;
  });
  return [...unknown, ...(filters.project ? findUnknownProject(index, filters.project) : [])];
}

/** Lists show a project by the last part of its path, which people then type. */
function findUnknownProject(index: Index, project: string): string[] {
  const known = index.column<string>(
    'SELECT project FROM projects UNION SELECT project FROM connection_rows WHERE project NOT NULL',
  );
  if (known.length === 0 || known.includes(project)) return [];
  const alike = known.filter((one) => win32.basename(one) === win32.basename(project));
  const hint =
    alike.length > 0 ? ` Did you mean ${alike.slice(0, 3).join(' or ')}?` : didYouMean(project, known);
  return [`The log has no call from the folder ${project}.${hint}`];
}
