// The facts that say which servers were connected, with which tools: lines of `sessions/`.
import * as v from 'valibot';
import { asObject } from '../base/json.ts';
import type { Tool } from './catalog.ts';
import {
  lineParser,
  optionalFlag,
  optionalNumber,
  optionalText,
  optionalTexts,
  type Parsed,
} from './line-parser.ts';
import type { Server } from './server.ts';

const END_REASONS = ['client_closed', 'signal', 'server_exited', 'start_failed', 'wrapper_killed'] as const;
export type EndReason = (typeof END_REASONS)[number];

const parseSessionFact = lineParser(() => ({
  v: v.literal(1),
  ts: v.string(),
  event: v.optional(v.picklist(['start', 'update', 'end'])),
  session: v.string(),
  started: v.string(),
  server_name: v.string(),
  /** The running client. Sessions with equal hosts are peers. */
  host: optionalText,
  /** The host is a guess, so peers may be missed and nothing is blocked. */
  host_uncertain: optionalFlag,
  transport: v.optional(v.picklist(['stdio', 'http', 'library'])),
  /** A remote server's host and port, such as `mcp.linear.app:443`. */
  server_address: optionalText,
  cwd: optionalText,
  project: optionalText,
  /** The config file that holds the entry. */
  source: optionalText,
  /** The project that `source` belongs to. Absent for a user's own config. */
  source_project: optionalText,
  /** The project that the entry belongs to, where a user's config has entries for each project. */
  entry_project: optionalText,
  /** A profile id where one is known, else the name that the client announced. */
  client: optionalText,
  announced_client: optionalText,
  prefix: optionalText,
  protocol: optionalText,
  server_info: v.optional(v.object({ name: optionalText, title: optionalText, version: optionalText })),
  catalog_hash: optionalText,
  /** The catalog is from an earlier run: this one has seen no `tools/list`. */
  catalog_remembered: optionalFlag,
  /** The server has announced a change that the client has not listed yet. */
  catalog_outdated: optionalFlag,
  /** Tools of the catalog that the client's config filters out. */
  hidden: optionalTexts,
  /** The client said in its handshake that it can put a question to its user. */
  can_ask: optionalFlag,
  /** It was started with `--sqlite`. */
  sqlite: optionalFlag,
  ended: optionalText,
  end_reason: v.optional(v.picklist(END_REASONS)),
  /** Calls that the end left unanswered. */
  open_calls: optionalNumber,
  exit_code: optionalNumber,
  exit_signal: optionalText,
}));

/** Each line repeats the whole session as it stood at `ts`, so any line can be read alone. */
export type SessionFact = Parsed<typeof parseSessionFact>;

/** One run of one wrapper. It always knows the four fields that a line written by hand may lack. */
export type Session = Omit<SessionFact, 'v' | 'ts' | 'event'> &
  Required<Pick<SessionFact, 'host' | 'transport' | 'cwd' | 'project'>>;

const parseOfferFact = lineParser(() => ({
  v: v.literal(1),
  /** When the conversation began. */
  ts: v.string(),
  event: v.literal('offer'),
  /** The conversation, as in its calls' `session`. */
  session: v.string(),
  server_name: v.string(),
  /** The profile whose naming applied. Absent means flat. */
  client: optionalText,
  project: optionalText,
  prefix: optionalText,
  catalog_hash: optionalText,
  /** The catalog lists every tool, so a tool's absence from it means something. */
  complete: optionalFlag,
}));

/** A server that a transcript's conversation had. The last line per conversation and server wins. */
export type OfferFact = Parsed<typeof parseOfferFact>;

/** Checks a line of `sessions/`, of either kind. */
export const parseSessionLine = (value: unknown): SessionFact | OfferFact | undefined =>
  asObject(value).event === 'offer' ? parseOfferFact(value) : parseSessionFact(value);

export type PeerFields = Pick<Session, 'host' | 'server_name'> & { source_project?: string | null };

/** Whether one model can have seen both. A second copy of an entry, or another project's, is no peer. */
export const arePeers = (a: PeerFields, b: PeerFields) =>
  a.host === b.host &&
  a.server_name !== b.server_name &&
  (!a.source_project || !b.source_project || a.source_project === b.source_project);

/** A session's server as its client has it, given the tools of the session's catalog. */
export function sessionServer(
  {
    server_name,
    prefix,
    server_info,
    hidden,
  }: Pick<Session, 'server_name' | 'prefix' | 'server_info' | 'hidden'>,
  tools: Tool[] = [],
): Server {
  const hiddenNames = new Set(hidden);
  return {
    name: server_name,
    prefix,
    serverInfo: server_info,
    tools: tools.filter(({ name }) => !hiddenNames.has(name)),
    hidden: tools.filter(({ name }) => hiddenNames.has(name)),
  };
}
