// The facts that say which servers were connected, with which tools: lines of `sessions/`.
import type { ServerInfo } from './server.ts';

export type { ServerInfo };

/** One run of one wrapper, as far as it is known. */
export interface Session {
  session: string;
  started: string;
  server_name: string;
  /** The running client. Sessions with equal hosts are peers. */
  host: string;
  /** The host is a guess, so peers may be missed and nothing is blocked. */
  host_uncertain?: boolean;
  transport: 'stdio' | 'http' | 'library';
  /** A remote server's host and port, such as `mcp.linear.app:443`. */
  server_address?: string;
  cwd: string;
  project: string;
  /** The config file that holds the entry. */
  source?: string;
  /** The project that `source` belongs to. Absent for a user's own config. */
  source_project?: string;
  /** A profile id where one is known, else the name that the client announced. */
  client?: string;
  announced_client?: string;
  prefix?: string;
  protocol?: string;
  server_info?: ServerInfo;
  catalog_hash?: string;
  /** The catalog is from an earlier run: this one has seen no `tools/list`. */
  catalog_remembered?: boolean;
  /** The server has announced a change that the client has not listed yet. */
  catalog_outdated?: boolean;
  /** Tools of the catalog that the client's config filters out. */
  hidden?: string[];
  /** It was started with `--sqlite`. */
  sqlite?: boolean;
  ended?: string;
  end_reason?: EndReason;
  /** Calls that the end left unanswered. */
  open_calls?: number;
  exit_code?: number;
  exit_signal?: string;
}

export type EndReason = 'client_closed' | 'signal' | 'server_exited' | 'start_failed' | 'wrapper_killed';

/** Each line repeats the whole session as it stood at `ts`, so any line can be read alone. */
export interface SessionFact extends Session {
  v: 1;
  ts: string;
  event: 'start' | 'update' | 'end';
}

/** A server that a transcript's conversation had. The last line per conversation and server wins. */
export interface OfferFact {
  v: 1;
  /** When the conversation began. */
  ts: string;
  event: 'offer';
  /** The conversation, as in its calls' `session`. */
  session: string;
  server_name: string;
  /** The profile whose naming applied. Absent means flat. */
  client?: string;
  project?: string;
  prefix?: string;
  catalog_hash: string;
  /** The catalog lists every tool, so a tool's absence from it means something. */
  complete: boolean;
}

type Placed = Pick<Session, 'host' | 'server_name' | 'source_project'>;

/** Whether one model can have seen both. A second copy of an entry, or another project's, is no peer. */
export const arePeers = (a: Placed, b: Placed) =>
  a.host === b.host &&
  a.server_name !== b.server_name &&
  (!a.source_project || !b.source_project || a.source_project === b.source_project);
