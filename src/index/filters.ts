// The filters as SQL conditions. The files in queries/ repeat them, so that each runs alone in any SQLite shell.
import type { Filters } from '../model/filters.ts';

export function parametersOf({ since, until, server, tool, client, project, session }: Filters) {
  const parameters = { since, until, server, tool, client, project, session };
  return Object.fromEntries(Object.entries(parameters).map(([name, value]) => [name, value ?? null]));
}

/** `:session` names a wrapper's session or a conversation, which for a call that has none is its client's run. */
export const IN_SESSION = `(coalesce(:session, '') IN ('', session, conversation)
  OR (conversation IS NULL AND session IN (SELECT session FROM connection_rows WHERE host = :session)))`;

const MATCHES_TARGET = `
  coalesce(:server, '') IN ('', server_name)
  AND coalesce(:client, '') IN ('', client, client_id) AND coalesce(:project, '') IN ('', project)`;

/** For a call, whose time is in the column `ts`. */
export const matchesFilters = (ts = 'ts') => `
  ${ts} >= coalesce(:since, '') AND ${ts} < coalesce(:until, '9') AND coalesce(:tool, '') IN ('', tool_name)
  AND ${MATCHES_TARGET} AND ${IN_SESSION}`;

/** For a server's session, which matches a period that it overlaps. */
export const WAS_CONNECTED = `
  coalesce(ended, '9') >= coalesce(:since, '') AND started < coalesce(:until, '9') AND ${MATCHES_TARGET}
  AND coalesce(:session, '') IN ('', session, host)`;
