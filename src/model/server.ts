// What a server is, and when two records are about the same one.
import type { Catalog } from './catalog.ts';

/** What a server says about itself in the handshake. */
export interface ServerInfo {
  name?: string;
  title?: string;
  version?: string;
}

/** A server as its client has it. */
export interface Server extends Catalog {
  /** Its key in the client's config. */
  name: string;
  prefix?: string;
  serverInfo?: ServerInfo;
  /** Its tools are those that hooks have seen called, so it may have more. */
  sampled?: boolean;
}

/** Where a server is configured, in the fields of a session's line. */
export interface ServerOrigin {
  server_name: string;
  /** The config file that holds the entry. */
  source?: string | null;
  /** The project that the file belongs to. Absent for a user's own config. */
  source_project?: string | null;
  /** The project that the entry belongs to, where a user's config has entries for each project. */
  entry_project?: string | null;
  /** The folder that the client worked in. */
  project?: string | null;
}

/** Equal for two records exactly when they are about the same server. */
export type ServerKey = string;

/**
 * One name in two configs, or in two projects, may be two servers. One entry is the same server in whichever
 * folder it is started, so the working directory counts only where there is no config to go by.
 */
export function serverKey({
  server_name,
  source,
  source_project,
  entry_project,
  project,
}: ServerOrigin): ServerKey {
  const folder = source ? (entry_project ?? source_project) : project;
  return JSON.stringify([server_name, source ?? null, folder ?? null]);
}
