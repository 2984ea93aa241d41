import type { JsonObject } from '../../base/json.ts';
import type { Server } from '../server.ts';
import type { Inheritance } from './environment.ts';

export type NamedServer = Pick<Server, 'name' | 'serverInfo'>;

/** Gives the name under which the model sees a tool. `tool` already carries our prefix. */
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

/** The facts about this machine that the path of a config depends on. */
export interface Machine {
  home: string;
  /** `~/.config`, `~/Library/Application Support` or `%APPDATA%`. */
  appData: string;
  platform: NodeJS.Platform;
  env: NodeJS.ProcessEnv;
}

/** How a config refers to a value that is kept elsewhere. */
export type VariableSyntax = '$V' | '${V}' | '${env:V}' | '{env:V}' | '${workspaceFolder}';

/** A setting outside the server's entry that names tools, as the items of a list or the keys of a map. */
export interface RuleList {
  /** The setting's dotted path. `*` stands for any key or item, and `$server` for the server's key. */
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

/** The files that may name a tool. A prefix renames a server's tools, so `install` searches all of these first. */
interface RuleSearch {
  /** Folders and files, searched with all that is in them. Any part of a path may hold a `*`. */
  user(machine: Machine): string[];
  /** The same, relative to a project. */
  project: string[];
  /** Members of those folders that hold other programs' code, and no rules. */
  skip?: string[];
  /** JSON files whose keys are the projects that the client has been run in. */
  projectLists?(machine: Machine): string[];
  /** What may come before a tool's name in a rule, besides what the model sees there. */
  stems?(server: string): string[];
  /** A rule may name a tool without its server. */
  bareNames?: boolean;
  /** Tools that the client itself withholds from any server in some modes, by their bare names. */
  withheld?: string[];
}

/** Where a client keeps its configs, and how they are written. Paths use `/`, and any part may hold a `*`. */
export interface Layout {
  /** The user's own configs. Each overrides those after it. */
  userFiles(machine: Machine): string[];
  /** Relative to the project. Each overrides those after it, and all override the user's files. */
  projectFiles?: string[];
  /** Matches a user's file that counts only in one profile or edition of the client, and captures which. */
  profileFile?: RegExp;
  /** Whether the content of a file that lies at no known path shows it to be this client's, by more than `root`. */
  recognizes?(config: JsonObject): boolean;
  /** Entries of one key are merged field by field across its files. Otherwise one entry wins whole. */
  merges?: boolean;
  /** It merges a configured entry, field by field, with a plugin's entry of the same key. */
  mergesPlugins?: boolean;
  /** It leaves out a plugin's server whose command or URL equals that of a configured one. */
  hidesDuplicates?: boolean;
  /** Names the setting of one of its `settingsFiles` that allows or denies this server by its command or URL. */
  launchPolicy?(settings: JsonObject, command: string[], url: string | undefined): string | undefined;
  /** On Windows it starts each server with `cmd.exe /c`. */
  startsThroughCmd?: boolean;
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
  /** Files that hold no entry, but may turn one off, deny it or name its tools. */
  settingsFiles?(machine: Machine, project: string): string[];
  rules?: RuleList[];
  ruleSearch?: RuleSearch;
}

/** How a client's transcripts name servers and tools, where its `Naming` does not say it all. */
export interface LoggedNames {
  /** Any name of the form SERVER__TOOL is an MCP tool. In other clients that could be any function's name. */
  hasSeparator?: boolean;
  /** Tests of whether a logged server name stands for a config key, the surest first. */
  keyTests?: ((logged: string, key: string) => boolean)[];
  /** The one name for a server that no config has, where its transcripts spell that in several ways. */
  canonical?(logged: string): string;
}

/** How a client runs a program of the user's before and after each MCP call. */
export interface Hooks {
  /** The user's file that registers the hook. */
  file(machine: Machine): string;
  /** Files and folders, besides its configs, of which at least one exists if the client is on this machine. */
  traces(machine: Machine): string[];
  /** Absent where `file` is not a settings file but a plugin, which the client loads as a module. */
  settings?: HookSettings;
  /** Whether it is sure to put the question to the user, or else to stop the call, when a hook answers "ask". */
  asks: boolean;
  /** What the user must do before the client runs a new or changed hook. */
  trustStep?: string;
}

export interface HookSettings {
  /** The keys under `hooks` in the file. */
  events: string[];
  /** The item that goes in an event's list. It must run `command` for MCP tools only. */
  item(command: string, event: string): JsonObject;
  /** The client loads nothing from a file that has a comment or a trailing comma. */
  isStrictJson?: boolean;
  /** What the file needs beside `hooks`. */
  required?: JsonObject;
  /** Names the setting, in the hook's file, a config of the client or one of `otherFiles`, that turns our hook off. */
  switchedOff?(settings: JsonObject, file: string): string | undefined;
  /** The settings files of a project and of an administrator, besides the client's configs. */
  otherFiles?(machine: Machine, project: string): string[];
}

export interface Client {
  id: string;
  title: string;
  /** What it sends as `clientInfo.name`. A `*` stands for any text. */
  announces: string[];
  naming: Naming;
  loggedNames?: LoggedNames;
  /** Absent where it hands on only the basic variables, or where that is not known. */
  inherits?: Inheritance;
  /** Absent for agents that are configured in code. */
  layout?: Layout;
  /** Absent where it has no hooks, or where they are not supported. */
  hooks?: Hooks;
}
