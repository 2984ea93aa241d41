import type { Session } from '../record/session.ts';

type Placed = Pick<Session, 'host' | 'server_name' | 'source_project'>;

/** Whether one model can have seen both. A second copy of an entry, or another project's, is no peer. */
export const arePeers = (a: Placed, b: Placed) =>
  a.host === b.host &&
  a.server_name !== b.server_name &&
  (!a.source_project || !b.source_project || a.source_project === b.source_project);
