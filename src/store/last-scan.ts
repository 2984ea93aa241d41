// The servers that the last `scan` saw together. A plain log names no rivals, so it takes them from here.

import { join } from 'node:path';
import * as v from 'valibot';
import { replaceFile, tryReadJson } from '../base/files.ts';
import { asArray, asObject } from '../base/json.ts';
import type { Tool } from '../model/catalog.ts';
import { saveCatalog } from './catalogs.ts';

/** One for each client that has the server. A server that could not be listed has no `catalog_hash`. */
const LastScannedSchema = v.object({
  ts: v.string(),
  server_name: v.string(),
  source: v.optional(v.string()),
  project: v.optional(v.string()),
  client: v.optional(v.string()),
  prefix: v.optional(v.string()),
  catalog_hash: v.optional(v.string()),
});
export type LastScanned = v.InferOutput<typeof LastScannedSchema>;

const fileIn = (store: string) => join(store, 'last-scan.json');

export interface ScanEntry extends Omit<LastScanned, 'ts' | 'catalog_hash'> {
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
  const servers: unknown[] = asArray(asObject(tryReadJson(fileIn(store))).servers);
  return servers.filter((server) => v.is(LastScannedSchema, server));
}
