import type { Client } from '../../clients/client.ts';
import type { Json } from '../../record/json.ts';
import type { Offering } from '../predicate.ts';

export interface Finding {
  kind:
    | 'collision'
    | 'duplicate_prefix'
    | 'invalid_prefix'
    | 'invalid_name'
    | 'duplicate_key'
    | 'unreachable'
    | 'unknown_shape'
    | 'overlap'
    | 'twins'
    | 'same_identity'
    | 'generic_name';
  severity: 'error' | 'warning' | 'info';
  servers: string[];
  /** Under their own names. */
  tools: string[];
  message: string;
  fix: string;
  /** Collisions only: whether one of the tools changes something. */
  writes?: boolean;
  /** Collisions only. Absent where a schema is not known. */
  schemas_differ?: boolean;
  /** Collisions only: the end of `message`, which holds for every name that these servers share. */
  context?: string;
}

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
export interface Scene {
  client: Client;
  servers: Scanned[];
  /** Absent if they have no configs. */
  installer?: Installer;
  /** For `install` itself: the command that was run, with these options. */
  install?(options: string): string;
}

export const distinct = <T>(items: T[]) => [...new Set(items)];

export const namesOf = (items: { name: string }[]) => distinct(items.map(({ name }) => name));
