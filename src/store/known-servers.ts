// The tools that each server last listed, to a wrapper or to `scan`. A client may cache a list, so a call can
// reach a wrapper that never saw one, and a transcript rarely holds schemas at all.
import { hash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { replaceFile, tryReadJson } from '../base/files.ts';
import { lineParser, optionalText, type Parsed } from '../model/line-parser.ts';
import { isWithin } from '../model/project.ts';
import { type ServerOrigin, serverKey } from '../model/server.ts';

const parseKnownServer = lineParser(() => ({
  ts: v.string(),
  server_name: v.string(),
  source: optionalText,
  entry_project: optionalText,
  project: optionalText,
  client: optionalText,
  prefix: optionalText,
  catalog_hash: v.string(),
}));

/** A server has one for each folder that it ran in, so that an import can tell what a folder had. */
export type KnownServer = Parsed<typeof parseKnownServer>;

const serversDir = (store: string) => join(store, 'servers');
const shortHash = (text: string) => hash('sha256', text).slice(0, 16);

export function rememberServer(store: string, server: KnownServer): void {
  const name = shortHash(JSON.stringify([server.server_name, server.source, server.project]));
  replaceFile(join(serversDir(store), `${name}.json`), JSON.stringify(server));
}

/** The newest first. */
export function knownServers(store: string): KnownServer[] {
  const dir = serversDir(store);
  return (existsSync(dir) ? readdirSync(dir) : [])
    .filter((name) => name.endsWith('.json'))
    .flatMap((name) => parseKnownServer(tryReadJson(join(dir, name))) ?? [])
    .sort((a, b) => Date.parse(b.ts) - Date.parse(a.ts));
}

/** The first of `known` that is about this server, in whichever folder it ran. */
export function findKnownServer(known: KnownServer[], origin: ServerOrigin): KnownServer | undefined {
  const key = serverKey(origin);
  const ownProject = origin.entry_project ?? origin.source_project;
  return known.find((server) => {
    // A record need not say which project its entry belongs to. The folder that it ran in then tells.
    const source_project = isWithin(server.project, ownProject) ? ownProject : undefined;
    return serverKey({ ...server, source_project }) === key;
  });
}

export const recallServer = (store: string, origin: ServerOrigin) =>
  findKnownServer(knownServers(store), origin);

// A server that makes up new names all the time must not grow its file for ever.
const MAX_OFFERED_TOOLS = 10_000;

const offeredToolsFile = (store: string, server: string) =>
  join(serversDir(store), `${shortHash(server)}.tools`);

/**
 * The name of every tool that a server has ever listed, or undefined if no wrapper has started it. A rule needs
 * them while the server that it names is down, or lists only a tool for signing in.
 */
export function readOfferedTools(store: string, server: string): string[] | undefined {
  const names = tryReadJson(offeredToolsFile(store, server));
  return Array.isArray(names) ? names.map(String) : undefined;
}

export function addOfferedTools(store: string, server: string, names: string[]): void {
  const earlier = readOfferedTools(store, server);
  const all = [...new Set([...(earlier ?? []), ...names])];
  if (all.length !== earlier?.length)
    replaceFile(offeredToolsFile(store, server), JSON.stringify(all.slice(-MAX_OFFERED_TOOLS)));
}
