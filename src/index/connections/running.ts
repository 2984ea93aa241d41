import { mayBeSameClient } from '../../analysis/matching/lookalikes.ts';
import type { CallTarget } from '../../model/observation.ts';
import { isWithin } from '../../model/project.ts';
import type { Index } from '../connection.ts';
import type { ConnectionRow } from './schema.ts';

// Far more than the copies of one server that ever run at once.
const LATEST_SESSIONS = 200;

/** The hosts in which the server that a transcript addressed had a wrapper, for that client and project. */
export function hostsRunning(index: Index, addressed: Omit<CallTarget, 'client'>, ts: string): string[] {
  if (addressed.attribution_gap) return [];
  const running = index.all<ConnectionRow>(
    `SELECT host, client_id, source_project FROM (
       SELECT * FROM connection_rows WHERE server_name = :server AND started <= :ts AND NOT imported AND store = :store
       ORDER BY started DESC LIMIT ${LATEST_SESSIONS})
     WHERE coalesce(ended, :ts) >= :ts`,
    { server: addressed.server_name, store: addressed.store, ts },
  );
  return running
    .filter(
      ({ client_id, source_project }) =>
        mayBeSameClient(client_id, addressed.client_id) &&
        (!addressed.project || isWithin(addressed.project, source_project)),
    )
    .map(({ host }) => host);
}

export const wrapperWasRunning = (index: Index, addressed: CallTarget, ts: string) =>
  hostsRunning(index, addressed, ts).length > 0;
