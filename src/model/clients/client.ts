import type { JsonObject } from '../../base/json.ts';
import type { ServerInfo } from '../session.ts';
import type { Inheritance } from './environment.ts';

export interface NamedServer {
  name: string;
  serverInfo?: ServerInfo;
}

/** `tool` already carries our prefix. */
export type Namer = (server: NamedServer, tool: string) => string;

export interface Naming {
  /** The name that the model sees. */
  toolName: Namer;
  /** The name before the client shortens it. Absent where it shortens none. */
  uncutName?: Namer;
  /** The longest name that the client, or the model's API behind it, takes as it is. */
  limit?: number;
  /** The name that each of several clashing tools gets instead, where it is the same at every start. */
  nameOnClash?: Namer;
  /** The server's part of each name. Only for a client in which two keys that give one clash, whatever their tools. */
  namespace?(server: NamedServer): string;
  /** The name that each tool of such servers gets instead. Absent where one of the servers loses its tools. */
  nameInSharedNamespace?: Namer;
  /** What it does about a collision. Absent where that is not known. */
  settles?: 'overwrites' | 'refuses' | 'numbers';
  /** All servers share one table of bare names, and nothing tells them apart. */
  flat?: boolean;
  /** This naming is a guess, so no call is stopped and no error is raised on the strength of it. */
  assumed?: boolean;
}

/** What a config's path depends on. */
export interface Machine {
  home: string;
  /** `~/.config`, `~/Library/Application Support` or `%APPDATA%`. */
  appData: string;
  platform: NodeJS.Platform;
  env: NodeJS.ProcessEnv;
}

/** How a config refers to a value that is kept elsewhere. */
export type VariableSyntax = '$V' | '${V}' | '${env:V}' | '{env:V}' | '${workspaceFolder}';

/** Lists, or maps by their keys, that name tools outside the server's entry. */
export interface RuleList {
  /** Dotted. `*` stands for any key or item, and `$server` for the server's key. */
  at: string;
  /** Whether its rules deny or ask. In a map each value decides. */
  restricts?: boolean;
  /** Its tools that are set to `false` never reach the model. */
  filters?: boolean;
  /** What comes before the tool's name in a rule about this server. */
  stem(server: string): string;
  /** Picks the items of the list's parent that are about this server and restrict it. */
  where?(parent: JsonObject, server: string): boolean;
}

/** Paths use `/`, and one of their parts may hold a `*`. */
export interface Layout {
  /** Each overrides those after it. */
  userFiles(machine: Machine): string[];
  /** Relative to the project. Each overrides those after it, and all override the user's files. */
  projectFiles?: string[];
  /** Matches a user's file that counts only in one profile or edition of the client, and captures which. */
  profileFile?: RegExp;
  /** Entries of one key are merged field by field across its files. Otherwise one entry wins whole. */
  merges?: boolean;
  /** It leaves out a plugin's server whose command or URL equals that of a configured one. */
  hidesDuplicates?: boolean;
  /** Keys for which it refuses the whole config, in an entry that has a command and in one that has a URL. */
  refuses?: { local: string[]; remote: string[] };
  /** Files that the client leaves when it runs, which tell it from another client that reads the same config. */
  traces?(machine: Machine): string[];
  /** The key that holds the entries. */
  root: string;
  /** How an entry is written, where that is not `command`, `args`, `env`, `url` and `headers`. */
  keys?: { command?: string; env?: string; url?: string; headers?: string };
  /** A URL's key for the variable that holds its token, and a command's key for the variables it inherits. */
  bearer?: { key: string; inherited: string };
  /** `command` is a list that holds the arguments too. */
  commandList?: boolean;
  /** An entry does not load without `args`. */
  needsArgs?: boolean;
  /** The values of `type` for a command and for a URL. */
  types?: { local: string; remote?: string };
  variables?: VariableSyntax[];
  /** Whether one of the client's config files turns a server off from outside its entry. */
  switchesOff?(config: JsonObject, server: string, project: string): boolean;
  /** Files that hold no entry but may turn one off. */
  settingsFiles?(machine: Machine, project: string): string[];
  rules?: RuleList[];
  /** Where such rules may be, besides the config files. */
  ruleFiles?(machine: Machine, project: string): string[];
}

export interface Client {
  id: string;
  title: string;
  /** What it sends as `clientInfo.name`. A `*` stands for any text. */
  announces: string[];
  naming: Naming;
  /** Absent where it hands on only the basic variables, or where that is not known. */
  inherits?: Inheritance;
  /** Absent for agents that are configured in code. */
  layout?: Layout;
}
