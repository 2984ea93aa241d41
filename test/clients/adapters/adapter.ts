// What the journey needs to know of one client, and the parts that several adapters share.
import type { Script } from '../model/model.ts';
import type { Machine } from '../sandbox/machine.ts';
import { type Local, ORIGIN, type Remote, type Server } from '../sandbox/servers.ts';

export const MODEL_URL = `${ORIGIN}/v1`;
export const DUMMY_KEY = 'dummy';
/** How long a client is told to wait for a server. Their defaults are too short for a busy machine. */
export const START_SECONDS = 120;

export interface SafeServer extends Server {
  /** A tool that the client must never run. */
  denied?: string;
  /** Wrapping it would change what the client does, so `install` may leave it. */
  mayStayUnwrapped?: boolean;
}

export interface Adapter {
  /** The id of the client's profile in `src/model/clients/`. */
  profile: string;
  /** Exact versions, the client's first. */
  packages: Record<string, string>;
  api: Script['api'];
  env?: Record<string, string>;
  /** One headless conversation. `modules` is the `node_modules` that holds the packages. */
  command(modules: string, prompt: string): string[];
  config: {
    /** Like every path in an adapter, it starts with `home/` or `project/`. */
    file: string;
    /** The key that holds the entries. */
    root: string;
    /** The entries are a list, and each has its key as `name`. */
    isList?: boolean;
    entry(launch: Local | Remote): object;
    /** The rest of the file. */
    settings?: object;
  };
  /** Writes whatever else the client needs to start. */
  prepare?(machine: Machine): void;
  /** A framework has no config that `install` could find, and writes no transcript. */
  isFramework?: boolean;

  /** Servers that the client tells apart, though their names may be alike. */
  safeServers: SafeServer[];
  /** Denies each `denied` tool of those, each in another of the client's ways. */
  restrict?(machine: Machine): void | Promise<void>;
  /** How the client tells the model that it refused a call. */
  refusal?: RegExp;
  /** A call to a tool that was not offered leaves nothing to tell it from a call to one of the client's own. */
  losesUnknownTools?: boolean;
  /** It numbers two tools of one server whose names it cut to the same text. */
  numbersCutNames?: boolean;
  /** Its transcript does not say whether a call failed. */
  losesErrors?: boolean;
  /** Two servers whose tools get one name. Empty if the client tells all tools apart. */
  collidingServers: Server[];
  /** What it says, if a collision stops it from starting. */
  collisionError?: RegExp;
  /** It does not start with a key that it does not know in an entry. */
  refusesToolPrefix?: boolean;
}

/** Servers with the same tools. */
export const twins = (...names: string[]): Server[] =>
  names.map((name) => ({ name, tools: ['save_note', 'find_notes'] }));

/** Two tools whose names become one when the client joins key and tool with `separator`. */
export const ambiguousPair = (separator: string): Server[] => [
  { name: 'kb', tools: [`team${separator}save_note`] },
  { name: `kb${separator}team`, tools: ['save_note'] },
];

/** A server with a tool to allow and one to deny. Each rule gets its own, so that no rule can hide another's loss. */
export const restricted = (name: string, denied = `wipe_${name}`): SafeServer => ({
  name,
  tools: [`list_${name}`, denied],
  denied,
});

/** A hook in the shape that most clients share. Exit code 2 refuses the call. */
export const refusingHook = (matcher: string) => [
  { matcher, hooks: [{ type: 'command', command: 'cat > /dev/null; echo A hook refused it. >&2; exit 2' }] },
];
