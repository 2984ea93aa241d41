// Why `install` leaves an entry as it is. `doctor` gives the same reasons.

import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { Cache } from '../../record/cache.ts';
import { asObject } from '../../record/json.ts';
import { knownSecrets } from '../../record/known-secrets.ts';
import { shellWord } from '../../record/printable.ts';
import { isSecretName } from '../../record/secret-names.ts';
import type { ConfigFile } from '../config-file.ts';
import { isForeign, type Selection } from '../selection.ts';
import { canRun, type Server } from '../server.ts';
import { referenceIn } from '../variables.ts';

const CLIENT_SIDE_KEYS = [
  'bearer_token',
  'http_headers_helper',
  'env_http_headers',
  'headersHelper',
  'requestOptions',
  'apiKey',
  'authProviderType',
  'sandboxEnabled',
];

const tracked = new Cache<boolean>();

const isTracked = (file: string) =>
  tracked.get(file, () => {
    // A repository's own settings could otherwise have git run a program.
    const args = ['-c', 'core.fsmonitor=false', 'ls-files', '--error-unmatch', '--', basename(file)];
    return spawnSync('git', args, { cwd: dirname(file), stdio: 'ignore' }).status === 0;
  });

/** The reason to leave a whole file alone, if git tracks it and the user did not name it. */
export function sharedWithTeam(selection: Selection, config: ConfigFile): string | undefined {
  return isForeign(selection, config) && isTracked(config.path)
    ? `git tracks its file. To change it, name it with --config ${shellWord(config.path)}`
    : undefined;
}

/** What makes wrapping impossible, or would break the server. */
export function obstacleTo(server: Server): string | undefined {
  if (server.wrapped) return undefined;
  if (!canRun(server)) return 'it has neither a command nor a URL';
  const { holder, keys, words, url } = server.launch;
  const key = CLIENT_SIDE_KEYS.find((key) => holder[key] && JSON.stringify(holder[key]) !== '{}');
  if (key) return `the client's "${key}" setting would not work through a wrapper`;
  if (url !== undefined) {
    if (/^wss?:/i.test(url) || holder.type === 'ws') return 'it uses WebSocket';
    const usesVariable = /\$\{?\w/.test(JSON.stringify([url, holder[keys.headers]]));
    return usesVariable && !server.config.layout.variables
      ? 'the client fills in its variables only for a URL'
      : undefined;
  }
  if (words.some((word) => typeof word === 'object') || (holder.args && !Array.isArray(holder.args))) {
    return 'its "args" is not a list of words';
  }
  const [command = ''] = server.command;
  const isCommandLine = /^[\w.-]+\s|\s[-/@]/.test(command) && !existsSync(command);
  return isCommandLine ? 'its command holds arguments too. Move them to "args"' : undefined;
}

/** For an unwrapped remote entry: whether it carries a credential of its own, so that nobody gets signed out. */
export const hasStaticCredential = ({ headers, launch }: Server) =>
  Boolean(launch.bearerVariable) ||
  Object.keys(headers).some((header) => isSecretName(header.toUpperCase())) ||
  knownSecrets(headers, []).length > 0;

const toOverride = ({ name }: Server) => `To wrap it anyway, use --server ${shellWord(name)}`;

export const signsInItself = (server: Server) =>
  `the client signs in to it, and wrapping would sign you out. ${toOverride(server)}, then \`mcp-attrib login ${shellWord(server.name)}\``;

export const mayNeedSignIn = (server: Server, why: string) =>
  `${why}, so whether the client signs in to it is not known. ${toOverride(server)}`;

/** What speaks against wrapping an unwrapped remote entry, as far as its config shows. */
export function doubtAbout(server: Server, selection: Selection): string | undefined {
  const { holder, keys, url: written } = server.launch;
  const { url = '', headers } = server;
  if (knownSecrets({}, [url]).length > 0)
    return `its URL holds a secret, which the process list would show. ${toOverride(server)}`;
  if (holder.oauth || holder.auth) return signsInItself(server);
  if (hasStaticCredential(server)) return undefined;
  if (referenceIn(url)) return mayNeedSignIn(server, 'only the client can fill in its URL');
  // Asking would send this user's variables to wherever someone else's file says.
  const isFilledIn =
    url !== written ||
    Object.entries(headers).some(([header, value]) => asObject(holder[keys.headers])[header] !== value);
  return isFilledIn && isForeign(selection, server.config)
    ? mayNeedSignIn(server, "it is a project's entry with variables and was not contacted")
    : undefined;
}
