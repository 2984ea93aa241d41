// Reasons not to wrap an entry that follow from that entry alone. Each function returns the reason, or undefined.

import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { Cache } from '../../base/cache.ts';
import { asObject, type Json, type JsonObject } from '../../base/json.ts';
import { shellWord } from '../../base/printable.ts';
import type { ConfigFile } from '../../configs/config-file.ts';
import { type ConfigSelection, isUnnamedProjectFile } from '../../configs/selection.ts';
import { type ConfiguredServer, canRun } from '../../configs/server.ts';
import { referenceIn } from '../../configs/variables.ts';
import {
  CLIENT_KEYS,
  CLIENT_SIDE_KEYS,
  isLabel,
  KNOWN_TYPES,
  LAUNCH_KEYS,
  REMOTE_ONLY_KEYS,
  SIGN_IN_KEYS,
  URL_KEYS,
} from '../../model/clients/entry-keys.ts';
import { knownSecrets } from '../../model/privacy/known-secrets.ts';
import { isSecretName } from '../../model/privacy/secret-names.ts';
import { askedPrefix } from '../scan-input.ts';
import { needsCall } from './launcher.ts';
import { readNodeOptionsSource } from './node-options.ts';

const tracked = new Cache<boolean>();

const isTracked = (file: string) =>
  tracked.get(file, () => {
    // A repository's own settings could otherwise have git run a program.
    const args = ['-c', 'core.fsmonitor=false', 'ls-files', '--error-unmatch', '--', basename(file)];
    return spawnSync('git', args, { cwd: dirname(file), stdio: 'ignore' }).status === 0;
  });

/** The reason to leave a whole file alone, if git tracks it and the user did not name it. */
export function readTrackedReason(selection: ConfigSelection, config: ConfigFile): string | undefined {
  return isUnnamedProjectFile(selection, config) && isTracked(config.path)
    ? `git tracks its file. To change it, name it with --config ${shellWord(config.path)}`
    : undefined;
}

const isSet = (value: Json | undefined) =>
  typeof value === 'object' ? Object.keys(value ?? {}).length > 0 : value !== undefined && value !== '';

/** The wrapper speaks only HTTP. A URL that the client has yet to fill in may have any scheme. */
export function unsupportedScheme({ url, launch }: ConfiguredServer): string | undefined {
  if (/^wss?:/i.test(url ?? '') || launch.holder.type === 'ws') return 'it uses WebSocket';
  if (url === undefined || /^\s*(?:https?:\/\/|[$%{])/i.test(url)) return undefined;
  const scheme = /^([a-z][a-z\d+.-]{0,19}):\/\//i.exec(url)?.[1];
  return `its URL ${scheme ? `starts with ${scheme}://` : 'has no scheme'}, and the wrapper reaches only http:// and https://`;
}

/** What makes wrapping impossible, or would break the server. */
export function unsupportedEntry(server: ConfiguredServer): string | undefined {
  if (server.wrapped) return undefined;
  if (!canRun(server)) return 'it has neither a command nor a URL';
  const { holder, keys, words, url } = server.launch;
  const key = CLIENT_SIDE_KEYS.find((key) => holder[key] && isSet(holder[key]));
  if (key) return `the client's "${key}" setting would not work through a wrapper`;
  if (url !== undefined) {
    const usesVariable = /\$\{?\w/.test(JSON.stringify([url, holder[keys.headers]]));
    return usesVariable && !server.config.layout.variables
      ? 'the client fills in its variables only for a URL'
      : unsupportedScheme(server);
  }
  if (needsCall(server.config.clients) && words.some((word) => /[%^]/.test(`${word}`)))
    return 'its command holds % or ^, which cmd.exe would change on the way to the wrapper';
  if (words.some((word) => typeof word === 'object') || (holder.args && !Array.isArray(holder.args))) {
    return 'its "args" is not a list of words';
  }
  const [command = ''] = server.command;
  const isCommandLine = /^[\w.-]+\s|\s[-/@]/.test(command) && !existsSync(command);
  return isCommandLine ? 'its command holds arguments too. Move them to "args"' : undefined;
}

/** The keys of an entry that say how or where its server starts, or that may. */
export const launchKeysOf = (entry: JsonObject) =>
  Object.keys(entry).filter((key) => isSet(entry[key]) && !CLIENT_KEYS.includes(key) && !isLabel(key));

/** A setting whose effect on a wrapper is not known. */
export function unknownSetting({ entry, launch: { holder, words } }: ConfiguredServer): string | undefined {
  const known = [...LAUNCH_KEYS, ...REMOTE_ONLY_KEYS, ...CLIENT_SIDE_KEYS];
  const key = [entry.value, holder].flatMap(launchKeysOf).find((key) => !known.includes(key));
  if (key) return `its key "${key}" is not known, and may bear on how or where the server starts`;
  const type = [holder.type, holder.transport, holder.transportType].find(
    (type) => typeof type === 'string' && !KNOWN_TYPES.test(type),
  );
  if (type) return `its type "${type}" is not known`;
  const hasUrl = URL_KEYS.some((key) => holder[key]);
  return hasUrl && words.length > 0
    ? 'it has both a command and a URL, and the client may use either'
    : undefined;
}

export function readNodeOptionsRisk(server: ConfiguredServer, cwd: string): string | undefined {
  const key = server.remote ? undefined : readNodeOptionsSource(server, cwd);
  return (
    key &&
    `its "${key}" brings in NODE_OPTIONS, which would act on the wrapper too. Set that variable in the entry itself`
  );
}

/** For an unwrapped remote entry: whether it carries a credential of its own, so that nobody gets signed out. */
export const hasStaticCredential = ({ headers, launch }: ConfiguredServer) =>
  Boolean(launch.bearerVariable) ||
  Object.keys(headers).some((header) => isSecretName(header.toUpperCase())) ||
  knownSecrets(headers, []).length > 0;

/** Only the server could say whether its client signs in to it, and no prefix has been asked for. */
export const isBestLeftToHook = (server: ConfiguredServer) =>
  server.remote && !hasStaticCredential(server) && askedPrefix(server) === undefined;

/** It names the file, because another client may have a server of the same name. */
export const overrideHint = ({ name, source }: ConfiguredServer) =>
  `To wrap it anyway, use --server ${shellWord(name)} --config ${shellWord(source)}`;

export const signsInItself = (server: ConfiguredServer) =>
  `the client signs in to it, and wrapping would sign you out. ${overrideHint(server)}, then \`mcp-attrib login ${shellWord(server.name)}\``;

export const mayNeedSignIn = (server: ConfiguredServer, why: string) =>
  `${why}, so whether the client signs in to it is not known. ${overrideHint(server)}`;

/** What speaks against wrapping an unwrapped remote entry, as far as its config shows. */
export function signInRisk(server: ConfiguredServer, selection: ConfigSelection): string | undefined {
  const { holder, keys, url: written } = server.launch;
  const { url = '', headers } = server;
  if (SIGN_IN_KEYS.some((key) => holder[key])) return signsInItself(server);
  if (hasStaticCredential(server)) return undefined;
  if (referenceIn(url)) return mayNeedSignIn(server, 'only the client can fill in its URL');
  // Asking would send this user's variables to wherever someone else's file says.
  const isFilledIn =
    url !== written ||
    Object.entries(headers).some(([header, value]) => asObject(holder[keys.headers])[header] !== value);
  return isFilledIn && isUnnamedProjectFile(selection, server.config)
    ? mayNeedSignIn(server, "it is a project's entry with variables and was not contacted")
    : undefined;
}
