import { distinct } from '../../base/collections.ts';
import type { Json } from '../../base/json.ts';
import type { Client } from '../../model/clients/client.ts';
import type { Offering } from '../../model/collision.ts';

export interface Scanned extends Offering {
  /** The prefix that it has or is to get, as the user spelled it. It may be of any type. */
  wantedPrefix?: Json;
  /** Why what is known of it may be wrong. */
  doubt?: string;
  wrapped?: boolean;
  /** No wrapper can be put around it, so it can get no prefix. */
  unwrappable?: boolean;
  /** It comes from a plugin, an extension or a connector, so its key is not the user's to change. */
  provided?: boolean;
  launch?: { command: string[]; env: Record<string, string>; url?: string; headers: Record<string, string> };
}

/** Says how `install` can edit the configs of a scene's servers. */
export interface Installer {
  /** The command that wraps these servers and applies their `tool_prefix`. */
  command(servers: Scanned[]): string;
  /** A command with `--prefix MODE` that is known to tell these servers' tools apart, if there is one. */
  prefixing?(servers: Scanned[], mode: 'auto' | 'all'): string | undefined;
  /** What the user has to do first, if `install` would refuse these prefixes. */
  refusal?(prefixes: Map<Scanned, string>): string | undefined;
}

/** The servers that one client sees together. */
export interface ScanInput {
  client: Client;
  servers: Scanned[];
  /** Absent if they have no configs. */
  installer?: Installer;
  /** For `install` itself: the command that was run, with these options. */
  install?(options: string): string;
}

export const namesOf = (items: { name: string }[]) => distinct(items.map(({ name }) => name));
