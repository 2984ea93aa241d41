// What a command hands to a report or an outlet, so that neither has to open a file itself.
import type { Index } from '../index/connection.ts';
import type { Stores } from '../index/stores.ts';
import type { CallRecord } from '../model/call.ts';
import type { Tool } from '../model/catalog.ts';

// An outlet passes these on to reports, and never looks inside the index.
export type { Index, Stores };

/** Catches up, and runs `read` on the index. */
export type IndexReader = <T>(read: (index: Index) => T | Promise<T>) => Promise<T>;

/** A server's entry in a client's config, as it is now. */
export interface ServerEntry {
  name: string;
  client: string | undefined;
  project?: string;
  wrapped: boolean;
  /** The name that its wrapper logs its calls under. */
  loggedAs?: string;
  /** Each client that loads it has our hook. */
  hooked: boolean;
  /** It would be `hooked`, but a client has no note that the user trusts the hook. */
  awaitsTrust: boolean;
  disabled: boolean;
  /** A plugin, an extension or a connector brings it. */
  fromPlugin: boolean;
  /** For a server that nothing logs: a command that is sure to change that, if there is one. */
  installCommand?: string;
}

/** By client: whether it has our hook, or would get it from `install`. Any other client is absent. */
export type HookStates = Map<string, 'registered' | 'available'>;

/** The config file and the client that started a logged server. */
export interface ServerSource {
  server_name: string;
  source: string | null;
  client_id: string | null;
}

export interface Listing {
  server_name: string;
  source?: string;
  readTools(): Tool[] | undefined;
}

export interface Lookups {
  /** The entries in the user's configs, and those in `files`. */
  readServerEntries(files: string[]): ServerEntry[];
  readHookStates(): HookStates;
  /** The configs that `install` has changed through this store, which may lie where no client is known to look. */
  readChangedConfigs(store: string): string[];
  /** What servers last listed, to a wrapper or to `scan`. */
  readListings(store: string): Listing[];
  /** The servers that a store's rules protect. */
  readProtectedServers(store: string): string[];
  /** The `scan` command that covers these servers. */
  findScanCommand(servers: ServerSource[], store: string): string;
  /** The user's request behind an imported call, if its transcript is still there. */
  readPrompt(call: CallRecord): Promise<string | undefined>;
}
