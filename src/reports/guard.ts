import type { Index } from '../index/connection.ts';

export const queryServerNames = (index: Index) =>
  index
    .all<{ server_name: string }>('SELECT DISTINCT server_name FROM call_targets')
    .map((row) => row.server_name);
