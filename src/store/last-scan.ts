// The servers that the last `scan` saw together. A plain log names no rivals, so it takes them from here.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from '../base/files.ts';
import { asArray, asObject } from '../base/json.ts';
import type { Tool } from '../model/catalog.ts';
import { saveCatalog } from './catalogs.ts';
import type { KnownServer } from './known-servers.ts';

/** One for each client that has the server. A server that could not be listed has no `catalog_hash`. */
export type LastScanned = Omit<KnownServer, 'catalog_hash'> & { catalog_hash?: string };

const fileIn = (store: string) => join(store, 'last-scan.json');

export interface ScanEntry
  extends Pick<KnownServer, 'server_name' | 'source' | 'project' | 'client' | 'prefix'> {
  tools?: Tool[];
  secrets?: string[];
}

export function saveLastScan(store: string, seen: ScanEntry[]): void {
  const ts = new Date().toISOString();
  try {
    const servers = seen.map(
      ({ tools, secrets = [], ...server }): LastScanned => ({
        ts,
        ...server,
        catalog_hash: tools && saveCatalog(store, tools, secrets),
      }),
    );
    replaceFile(fileIn(store), JSON.stringify({ servers }));
  } catch {
    // A scan in CI may have no home to write to, and its result does not depend on the store.
  }
}

export function readLastScan(store: string): LastScanned[] {
  try {
    const servers = asArray(JSON.parse(readFileSync(fileIn(store), 'utf8')).servers);
    return servers.filter(
      (server) => typeof asObject(server).server_name === 'string',
    ) as unknown as LastScanned[];
  } catch {
    return [];
  }
}
