// The name of every tool that a server has ever listed. A rule needs them while the server that it names is down,
// or is up but lists only a tool for signing in.
import { hash } from 'node:crypto';
import { join } from 'node:path';
import { replaceFile, tryReadJson } from '../base/files.ts';

// A server that makes up new names all the time must not grow the file for ever.
const MAX_NAMES = 10_000;

const namesFile = (store: string, server: string) =>
  join(store, 'servers', `${hash('sha256', server).slice(0, 16)}.tools`);

/** Undefined if no wrapper has started this server, and empty if it has never listed a tool. */
export function readOfferedTools(store: string, server: string): string[] | undefined {
  const names = tryReadJson(namesFile(store, server));
  return Array.isArray(names) ? names.map(String) : undefined;
}

export function addOfferedTools(store: string, server: string, names: string[]): void {
  const earlier = readOfferedTools(store, server);
  const all = [...new Set([...(earlier ?? []), ...names])];
  if (all.length !== earlier?.length)
    replaceFile(namesFile(store, server), JSON.stringify(all.slice(-MAX_NAMES)));
}
