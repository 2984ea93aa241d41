import { mayBeSameClient } from '../../analysis/matching/lookalikes.ts';
import type { Observation } from '../../model/observation.ts';
import { isWithin } from '../../model/project.ts';
import type { Index } from '../connection.ts';
import { type ConnectionRow, earliestStarts, MAY_BE_OPEN } from './schema.ts';

const RUNNING = `
  SELECT host, client_id, source_project FROM ${MAY_BE_OPEN}
  WHERE NOT imported AND server_name = ? AND store = ? AND started <= ? AND (ended IS NULL OR ended >= ?)`;

type Addressed = Pick<
  Observation,
  'store' | 'server_name' | 'client_id' | 'attribution_gap' | 'project' | 'ts'
>;

/** The hosts in which the server that a transcript addressed had a wrapper, for that client and project. */
export function hostsRunning(index: Index, addressed: Addressed): string[] {
  if (addressed.attribution_gap) return [];
  const { server_name, store, ts } = addressed;
  const running = index.all<ConnectionRow>(RUNNING, earliestStarts(ts), server_name, store, ts, ts);
  return running
    .filter(
      ({ client_id, source_project }) =>
        mayBeSameClient(client_id, addressed.client_id) &&
        (!addressed.project || isWithin(addressed.project, source_project)),
    )
    .map(({ host }) => host);
}

export const wrapperWasRunning = (index: Index, addressed: Addressed) =>
  hostsRunning(index, addressed).length > 0;
