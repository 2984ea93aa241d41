// Gets the tools of configured servers: from the servers where possible, else from the store.

import { resolve } from 'node:path';
import { errorMessage } from '../../base/errors.ts';
import { asArray, asObject, asString } from '../../base/json.ts';
import { shellWord } from '../../base/printable.ts';
import { readEnvFile } from '../../configs/env-file.ts';
import { masked } from '../../configs/masked.ts';
import { loginCommandFor } from '../../configs/selection.ts';
import { type ConfiguredServer, canRun, finalServer, originOf } from '../../configs/server.ts';
import { referenceIn } from '../../configs/variables.ts';
import type { ToolListing } from '../../mcp/handshake.ts';
import { listRemoteTools, SignInRequired } from '../../mcp/http/list-remote.ts';
import { ListingFailed, listStdioTools } from '../../mcp/list-stdio.ts';
import type { Tool } from '../../model/catalog.ts';
import { INHERITING_LISTS } from '../../model/clients/entry-keys.ts';
import { basics, everything } from '../../model/clients/environment.ts';
import { knownSecrets, searchable } from '../../model/privacy/known-secrets.ts';
import type { ServerInfo } from '../../model/server.ts';
import { serverEnv } from '../../model/wrap-options.ts';
import { saveCatalog } from '../../store/catalogs.ts';
import { rememberServer } from '../../store/known-servers.ts';
import { readRememberedTools, readToolsFromTranscripts } from './stored.ts';

const AT_ONCE = 16;
const REASON_LENGTH = 300;

/** What came of asking one server for its tools. */
export interface ListResult {
  /** After an error, those that it listed at an earlier time, if any. */
  tools?: Tool[];
  serverInfo?: ServerInfo;
  error?: string;
  fix?: string;
  needsSignIn?: boolean;
  /** Something to tell the user that is not a finding. */
  note?: string;
}

export type ListResults = Map<ConfiguredServer, ListResult>;

export interface ListOptions {
  store: string;
  cwd: string;
  timeoutMs: number;
  /** Those that the user has not agreed to start. */
  withheld: ConfiguredServer[];
  onListed(done: number): void;
}

/** The variables of this process that one of the server's clients would hand on to it. */
function inheritedBy({ readers, launch: { holder } }: ConfiguredServer): NodeJS.ProcessEnv {
  const asked = INHERITING_LISTS.flatMap((key) => asArray(holder[key])).map(
    (item) => asObject(item).name ?? item,
  );
  const inherited = Object.entries(process.env).filter(
    ([name, value = '']) =>
      asked.includes(name) || readers.some(({ inherits = basics() }) => inherits(name, value)),
  );
  return Object.fromEntries(inherited);
}

/** Adds what an `envFile` holds to `server.env`, so that it is masked like the rest. */
function start(server: ConfiguredServer, { cwd, timeoutMs }: ListOptions) {
  const { holder } = server.launch;
  const pathIn = (key: string) => resolve(server.project ?? cwd, server.expand(asString(holder[key]) ?? '.'));
  if (holder.envFile) {
    server.env = { ...readEnvFile(server, cwd), ...server.env };
    server.secrets.push(...knownSecrets(server.env, []));
  }
  const env = serverEnv({ ...inheritedBy(server), ...server.env });
  return listStdioTools({ command: server.command, env, cwd: pathIn('cwd'), timeoutMs });
}

function remember({ store, cwd }: ListOptions, server: ConfiguredServer, tools: Tool[]): void {
  const { project = cwd, client, prefix, secrets } = server;
  try {
    const [ts, catalog_hash] = [new Date().toISOString(), saveCatalog(store, tools, secrets)];
    rememberServer(store, { ts, ...originOf(server), project, client, prefix, catalog_hash });
  } catch {
    // A scan in CI may have no home to write to, and its result does not depend on the store.
  }
}

function reasonFor(error: unknown, server: ConfiguredServer): string {
  const values = [...Object.values(server.env), ...Object.values(server.headers)];
  const secrets = [...server.secrets, ...knownSecrets(process.env, []), ...searchable(values)];
  const lines = error instanceof ListingFailed ? masked(error.stderr, secrets).trim().split('\n') : [];
  const said = (lines.findLast((line) => /error\b/i.test(line) && !/^\s/.test(line)) ?? lines.at(-1))?.trim();
  return (
    masked(errorMessage(error), secrets).replace(/\s+/g, ' ').replace(/\.$/, '') +
    (said ? `, saying "${said}"` : '')
  ).slice(0, REASON_LENGTH);
}

const skipping = ({ name }: ConfiguredServer) => `leave it out with --skip ${shellWord(name)}`;

function behindSignIn(server: ConfiguredServer, store: string): ListResult {
  const tools = readToolsFromTranscripts(store, server);
  const note = `${server.name} needs a sign-in, so its tools are those seen in transcripts. There may be more.`;
  if (tools.length > 0) return { tools, note, needsSignIn: true };
  const fix = `Either ${skipping(server)}, or sign in: ${loginCommandFor(server, store)}`;
  return { error: 'it needs a sign-in', fix, needsSignIn: true };
}

async function listOne(entry: ConfiguredServer, options: ListOptions): Promise<ListResult> {
  const server = { ...finalServer(entry), readers: entry.readers };
  const { name, url, headers } = server;
  const { store, timeoutMs } = options;
  const skip = skipping(server);
  if (options.withheld.includes(entry)) {
    return {
      error: "it is a project's server, and starting it was not agreed to",
      fix: `Agree with --yes, name its file with --config, or ${skip}.`,
    };
  }
  if (!canRun(server)) {
    const tools = readToolsFromTranscripts(store, server);
    return tools.length > 0 ? { tools } : { error: 'only the client can start it' };
  }
  const needed =
    url === undefined ? [...server.command, ...Object.values(server.env)] : [url, ...Object.values(headers)];
  const unfilled = needed.map(referenceIn).find(Boolean);
  try {
    if (url !== undefined && unfilled) throw new Error('it was not contacted');
    const listed: ToolListing & { noisy?: boolean } = await (url === undefined
      ? start(server, options)
      : listRemoteTools({ name, url, headers, source: server.loginSource, store, timeoutMs }));
    remember(options, server, listed.tools);
    const noise = `${name} writes text that is no MCP message to stdout, which makes some clients disconnect. It belongs on stderr.`;
    return { tools: listed.tools, serverInfo: listed.serverInfo, note: listed.noisy ? noise : undefined };
  } catch (error) {
    if (error instanceof SignInRequired) return behindSignIn(server, store);
    const because = unfilled ? `. Nothing here gives a value for ${masked(unfilled, server.secrets)}` : '';
    const getsAll = url !== undefined || server.readers.some(({ inherits }) => inherits === everything);
    const variables = getsAll
      ? ''
      : " It does not get all of your shell's variables, so its entry must set those that it needs.";
    return {
      error: reasonFor(error, server) + because,
      fix: `Check its entry in ${server.source}, allow more time with --timeout, or ${skip}.${variables}`,
    };
  }
}

/** Lists several servers at a time. It calls no tool and leaves no process. */
export async function listServers(servers: ConfiguredServer[], options: ListOptions): Promise<ListResults> {
  const listings = new Map<ConfiguredServer, ListResult>();
  const recall = readRememberedTools(options.store);
  const waiting = servers.values();
  const work = async () => {
    for (const server of waiting) {
      const listing = await listOne(server, options);
      listings.set(server, listing.tools ? listing : { ...listing, tools: recall(server) });
      options.onListed(listings.size);
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return listings;
}
