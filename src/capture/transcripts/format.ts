// The contract between a transcript format and the import. A format recognises its records and tells a `Listener`
// what each one holds. To add a format, write a `TranscriptFormat` and list it in formats/index.ts.
import type { Json, JsonObject } from '../../base/json.ts';
import type { Tool } from '../../model/catalog.ts';
import type { Machine } from '../../model/clients/client.ts';
import type { RawEnd } from '../recorder.ts';

/** A tool as a transcript spells it: under the name that the model saw, by server and tool, or both. */
export interface RawToolName {
  exposed?: string;
  server?: string;
  tool?: string;
  /** Whether it is an MCP tool, where the reader knows. Otherwise it is one if its name fits a server. */
  isMcp?: boolean;
}

export interface CallEnding extends Pick<RawEnd, 'result' | 'outcome' | 'bytes'> {
  time?: number;
  /** The client said that it has no such tool. */
  noSuchTool?: boolean;
}

export interface TranscriptCall {
  /** What the call's result refers to. It may be a placeholder, or come again in the same file. */
  id?: string;
  /** `id` is a counter that starts again, even where it looks random. */
  counter?: boolean;
  /** Unique within the conversation, for when `id` proves not to be unique everywhere. */
  key?: string;
  name: RawToolName;
  args?: Json;
  /** `args` is not the arguments as they were sent. */
  argsLost?: boolean;
  /** A field that is there and could not be read, such as a duration in words. */
  unreadField?: string;
  time?: number;
  ending?: CallEnding;
  /** This record says more about the open call with this id, if there is one. */
  continues?: boolean;
}

export interface ConversationInfo {
  /** The conversation. A subagent gives its parent's. */
  id?: string;
  /** The client's id for this part of the conversation, where that is not `id`. Empty if it has none. */
  thread?: string;
  project?: string;
  client?: string;
  began?: number;
  /** Its requests come from a model and not from the user. */
  subagent?: boolean;
}

/** How much a list of tools covers: some tools, every server, every tool of its servers, or everything. */
export type ListCoverage = 'some' | 'servers' | 'tools' | 'all';

export interface ListedTool {
  name: RawToolName;
  definition?: Omit<Tool, 'name'>;
}

export interface PromptDetails {
  /** The request with the client's own markup. Ids derive from this, so that they outlast better clean-ups. */
  raw?: string;
  /** When it was sent. The calls that follow it and have no time are dated from here. */
  time?: number;
}

export interface Listener {
  readonly conversation: ConversationInfo;
  /** Another id starts another conversation. Otherwise what is left out stays as it was. */
  enter(conversation: ConversationInfo): void;
  prompt(text: string, details?: PromptDetails): void;
  /** Text that is not the user's. It is only hashed, to tell apart conversations that have no ids. */
  note(text: string): void;
  call(call: TranscriptCall): void;
  /** The server and tool that the open call with this id really went to. */
  rename(id: string | undefined, name: RawToolName): void;
  /** `ending` is asked for only if the call is open, since most results belong to built-in tools. */
  end(id: string | undefined, ending: () => CallEnding): void;
  toolList(tools: ListedTool[], coverage: ListCoverage): void;
}

/** Where a client keeps transcripts: a file, or a folder and which of the paths below it are such. */
export interface TranscriptLocation {
  /** One of its parts may hold a `*`. */
  path: string;
  pattern?: RegExp;
  /** How many levels to look down, in a folder that holds much else. */
  depth?: number;
  /** Whose they are, where the format's title does not say. */
  title?: string;
}

export interface TranscriptFormat {
  id: string;
  title: string;
  /** The profile of the client that writes it. */
  client?: string;
  /** Its MCP tools cannot be told from other tools without knowing the servers. */
  unmarked?: boolean;
  /** Any client may have written it, so the client is inferred from the servers that it calls. */
  anyClient?: boolean;
  /** Version 0.1 took its files for API messages, and stored their calls without a time or a conversation id. */
  wasReadAsApi?: boolean;
  /** The format whose files hold the same calls and say more of them, so that this one gives way to it. */
  copyOf?: string;
  /** Every line that holds an MCP call or lists MCP tools has one of these texts. See files/skim.ts. */
  marks?: string[];
  /** A line with this text, and with none of the `marks`, can do nothing but end a call. Such lines are most of a file. */
  resultMark?: string;
  locations?(machine: Machine): TranscriptLocation[];
  /** For a format whose lines are not JSON. Undefined for a line of no interest. */
  parse?(line: string): JsonObject | undefined;
  /** What the file's path, and the files beside it, say of its conversation. */
  readSurroundings?(file: string): ConversationInfo;
  recognises(record: JsonObject): boolean;
  /** The record fits this format without proving it. That decides only if all of a file's records are like it. */
  resembles?(record: JsonObject): boolean;
  /** Throws a `UserError` to refuse the whole file. Any other error skips the record. */
  read(record: JsonObject, listener: Listener): void;
}

/** No line, and no message of a document, is read past this size. */
export const MAX_RECORD_BYTES = 32 << 20;
