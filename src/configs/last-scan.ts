// The servers that the last `scan` saw together. A plain log names no rivals, so it takes them from here.
import { join } from 'node:path';
import { saveCatalog } from '../log/catalogs.ts';
import type { KnownServer } from '../log/known-servers.ts';
import { replaceFile } from '../log/store.ts';
import type { Tool } from '../record/catalog.ts';
import { asArray, asObject } from '../record/json.ts';
import { readDocumentIfSound } from './optional-document.ts';

/** One for each client that has the server. A server that could not be listed has no `catalog_hash`. */
export type LastScanned = Omit<KnownServer, 'catalog_hash'> & { catalog_hash?: string };

const fileIn = (store: string) => join(store, 'last-scan.json');

export interface Seen extends Pick<KnownServer, 'server_name' | 'source' | 'project' | 'client' | 'prefix'> {
  tools?: Tool[];
  secrets?: string[];
}

export function saveLastScan(store: string, seen: Seen[]): void {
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

export const readLastScan = (store: string) =>
  asArray(readDocumentIfSound(fileIn(store))?.value.servers).filter(
    (server) => typeof asObject(server).server_name === 'string',
  ) as unknown as LastScanned[];
