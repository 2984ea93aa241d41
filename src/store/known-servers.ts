// The tools that each config entry last listed, to a wrapper or to `scan`. A client may cache a list, so a
// call can reach a wrapper that never saw one, and a transcript rarely holds schemas at all.
import { hash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from '../base/files.ts';

/** One key in two projects may be two servers, so the config file, or else the folder, is part of it. */
export interface Entry {
  server_name: string;
  source?: string;
  project?: string;
}

export interface KnownServer extends Entry {
  ts: string;
  catalog_hash: string;
  client?: string;
  prefix?: string;
}

const folderOf = (store: string) => join(store, 'servers');

function fileOf(store: string, { server_name, source, project }: Entry): string {
  const name = hash('sha256', JSON.stringify([server_name, source, project])).slice(0, 16);
  return join(folderOf(store), `${name}.json`);
}

function read(file: string): KnownServer | undefined {
  try {
    return JSON.parse(readFileSync(file, 'utf8'));
  } catch {
    return undefined;
  }
}

export function rememberServer(store: string, server: KnownServer): void {
  replaceFile(fileOf(store, server), JSON.stringify(server));
}

export const recallServer = (store: string, entry: Entry) => read(fileOf(store, entry));

export function knownServers(store: string): KnownServer[] {
  const folder = folderOf(store);
  const files = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.json')) : [];
  return files.flatMap((name) => read(join(folder, name)) ?? []);
}
