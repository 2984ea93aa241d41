// The servers that the last `scan` saw together. A plain log names no rivals, so it takes them from here.
import { join } from 'node:path';
import type { KnownServer } from '../log/known-servers.ts';
import { replaceFile } from '../log/store.ts';
import { asArray, asObject } from '../record/json.ts';
import { readDocumentIfSound } from './optional-document.ts';

/** One for each client that has the server. A server that could not be listed has no `catalog_hash`. */
export type LastScanned = Omit<KnownServer, 'catalog_hash'> & { catalog_hash?: string };

const fileIn = (store: string) => join(store, 'last-scan.json');

export function writeLastScan(store: string, servers: LastScanned[]): void {
  replaceFile(fileIn(store), JSON.stringify({ servers }));
}

export const readLastScan = (store: string) =>
  asArray(readDocumentIfSound(fileIn(store))?.value.servers).filter(
    (server) => typeof asObject(server).server_name === 'string',
  ) as unknown as LastScanned[];
