// What hooks keep between their runs, in `private/hooks/`. It holds no argument, result or secret.
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile, tryReadJson } from '../base/files.ts';
import { asArray, asObject } from '../base/json.ts';
import { shortKey } from '../base/short-key.ts';
import { safe } from '../model/clients/naming.ts';
import { privateFile } from './paths.ts';

const KEEP_MS = 7 * 86_400_000;

const EXPIRING = ['conversations', 'open', 'servers', 'compiled'] as const;
type Folder = (typeof EXPIRING)[number];

export const hookFile = (store: string, ...parts: [Folder | 'names', ...string[]]) =>
  privateFile(store, 'hooks', ...parts);

export function listHookFiles(store: string, folder: Folder): string[] {
  const dir = hookFile(store, folder);
  const names = existsSync(dir) ? readdirSync(dir) : [];
  return names.filter((name) => !name.endsWith('.tmp')).map((name) => join(dir, name));
}

/** A conversation in which a hook has seen a call. */
export interface HookedConversation {
  id: string;
  client: string;
  project: string;
  /** Its transcript, and the folder of its subagents' transcripts. */
  paths: string[];
}

/** Notes the conversation, so that reading commands follow its transcripts. False if it was noted already. */
export function noteConversation(store: string, conversation: HookedConversation): boolean {
  const file = hookFile(store, 'conversations', `${shortKey(conversation)}.json`);
  if (existsSync(file)) return false;
  replaceFile(file, JSON.stringify(conversation));
  return true;
}

export const readHookedConversations = (store: string) =>
  listHookFiles(store, 'conversations')
    .map((file) => tryReadJson(file))
    .filter((noted) => Array.isArray(asObject(noted).paths)) as unknown as HookedConversation[];

/** Call this once the transcripts have been read. A conversation that goes on is noted again by its next call. */
export function removeOldHookFiles(store: string): void {
  for (const folder of EXPIRING) {
    for (const file of listHookFiles(store, folder)) {
      const stat = statSync(file, { throwIfNoEntry: false });
      if (stat && Date.now() - stat.mtimeMs > KEEP_MS) rmSync(file, { force: true });
    }
  }
}

export const serverNamesFile = (store: string, client: string) => hookFile(store, 'names', `${client}.json`);

/** The servers that a client has named to its hook. Its transcripts may spell them in another way. */
export const readServerNames = (store: string, client: string) =>
  asArray(tryReadJson(serverNamesFile(store, client))).map(String);

/**
 * Claude Code tells only its hook the true name of a plugin's server or a connector, such as `plugin:kit:notes`.
 * This gives that name for the one in its transcripts, `plugin_kit_notes`, which earlier lines and rules may have.
 */
export const readTrueNames = (store: string) =>
  new Map(
    readServerNames(store, 'claude-code')
      .filter((name) => /^(?:plugin:|claude\.ai )/.test(name))
      .map((name) => [safe(name), name]),
  );

export function addServerName(store: string, client: string, server: string): void {
  const names = readServerNames(store, client);
  if (!names.includes(server))
    replaceFile(serverNamesFile(store, client), JSON.stringify([...names, server]));
}
