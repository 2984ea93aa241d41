import { distinct } from '../../base/collections.ts';
import type { Json } from '../../base/json.ts';
import type { Client } from '../../model/clients/client.ts';
import type { Location } from '../../model/finding.ts';
import type { Server } from '../../model/server.ts';

export interface ScannedServer extends Server {
  /** The prefix that it has or is to get, as the user wrote it. It is unchecked, and so may be any JSON value. */
  wantedPrefix?: Json;
  /** A sentence that says why its tools or its prefix may be out of date. */
  caveat?: string;
  location?: Location;
  wrapped?: boolean;
  /** No wrapper can be put around it, so it can get no prefix. */
  unwrappable?: boolean;
  /** It comes from a plugin, an extension or a connector, so its key is not the user's to change. */
  fromPlugin?: boolean;
  launch?: { command: string[]; env: Record<string, string>; url?: string; headers: Record<string, string> };
}

/** Says how `install` can edit the configs of the scanned servers. */
export interface Installer {
  /** The command that wraps these servers and applies their `tool_prefix`. */
  command(servers: ScannedServer[]): string;
  /** A command with `--prefix MODE` that is known to tell these servers' tools apart, if there is one. */
  prefixing?(servers: ScannedServer[], mode: 'auto' | 'all'): string | undefined;
  /** What the user has to do first, if `install` would refuse these prefixes. */
  refusal?(prefixes: Map<ScannedServer, string>): string | undefined;
}

/** The servers that one client sees together. */
export interface ScanInput {
  client: Client;
  servers: ScannedServer[];
  /** Absent if they have no configs. */
  installer?: Installer;
  /** The store, if a suggested command has to name it. */
  store?: string;
  /** The servers that a rule protects already. */
  protectedServers?: string[];
}

export const namesOf = (items: { name: string }[]) => distinct(items.map(({ name }) => name));
