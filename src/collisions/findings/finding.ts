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
  launch?: { command: string[]; env: Record<string, string>; url?: string; headers: Record<string, string> };
}

/** The servers that one client sees together. */
export interface Scene {
  client: Client;
  servers: Scanned[];
  /** The `install` command, with these options, that would edit their configs. Absent if they have none. */
  install?(options: string): string;
}

export const distinct = <T>(items: T[]) => [...new Set(items)];

export const namesOf = (items: { name: string }[]) => distinct(items.map(({ name }) => name));
