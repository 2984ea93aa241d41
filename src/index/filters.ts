import type { Filters } from '../model/filters.ts';

export function parametersOf({ since, until, server, tool, client, project, session }: Filters) {
  const parameters = { since, until, server, tool, client, project, session };
  return Object.fromEntries(Object.entries(parameters).map(([name, value]) => [name, value ?? null]));
}

/** The conditions that the files in queries/ spell out, for the queries that are written in code. */
export const MATCHES_ROUTE = `
  coalesce(:server, '') IN ('', server_name) AND coalesce(:tool, '') IN ('', tool_name)
  AND coalesce(:client, '') IN ('', client, client_id) AND coalesce(:project, '') IN ('', project)`;

export const MATCHES_FILTERS = `
  ts >= coalesce(:since, '') AND ts < coalesce(:until, '9') AND coalesce(:session, '') IN ('', session)
  AND ${MATCHES_ROUTE}`;

export const WAS_CONNECTED = `
  coalesce(ended, '9') >= coalesce(:since, '') AND started < coalesce(:until, '9')
  AND coalesce(:server, '') IN ('', server_name) AND coalesce(:session, '') IN ('', session)
  AND coalesce(:client, '') IN ('', client, client_id) AND coalesce(:project, '') IN ('', project)`;
