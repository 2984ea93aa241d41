import { isObject, type JsonObject } from '../base/json.ts';

export const OUTCOMES = [
  'ok',
  'empty',
  'error',
  'soft_error',
  'cancelled',
  'rejected',
  'blocked',
  'unanswered',
  'unknown',
] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** An argument for which the result states another value. */
export interface Mismatch {
  key: string;
  asked: string;
  got: string;
}

/** Which servers the user's request names, and where that request is. Its text is never copied. */
export interface PromptPointer {
  servers: string[];
  file: string;
  /** Only the reader of this transcript's format knows what it means, such as a byte offset. */
  at: number | string;
}

/** One line of `calls/` or `imported/`. docs/log-format.md describes each field. */
export interface CallRecord {
  v: 1;
  /** When the call was made, in ISO 8601. */
  ts: string;
  /** The server's key in the user's config. */
  server_name: string;
  /** The server's own name for the tool, without our prefix. */
  tool_name: string;
  args_summary: JsonObject;
  outcome: Outcome;
  id: string;

  duration_ms?: number;
  /** The size of what the model reads. Images, audio and other base64 count in `media_bytes` instead. */
  result_bytes?: number;
  media_bytes?: number;
  /** The name that the client announced or, failing that, its profile's id. */
  client?: string;
  /** The profile's id, such as `claude-desktop`, where that is known and is not `client`. */
  client_id?: string;
  /** One run of one wrapper or, for an imported call, the conversation. */
  session?: string;
  project?: string;
  /** The name that the client used, where it is not `tool_name`. */
  exposed_name?: string;
  client_call_id?: string;
  conversation_id?: string;
  traceparent?: string;
  request_id?: string;
  catalog_hash?: string;
  args_hash?: string;
  /** A keyed hash of the texts that the summary does not hold whole. It tells two of equal length apart. */
  omitted_hash?: string;
  result_hash?: string;
  /** The arguments in which something was masked. */
  masked?: string[];
  /** The arguments in which something was cut. `…` means that arguments themselves are missing. */
  cut?: string[];
  error_code?: number;
  error_head?: string;
  mismatch?: Mismatch;
  /** The ids of the routing rules that the full arguments matched. */
  rules?: string[];
  /** The other server on which a rule says that this call belongs. That server may not have been running. */
  rule_server?: string;
  /** Whether the call's SQL writes. Without SQL it is absent, and the tool decides. */
  writes?: boolean;
  /** The repos, paths and tables that the full arguments name, each as "kind value". */
  resources?: string[];
  /** The URL or id that a successful write's result gives for what it made. */
  created?: string;

  /** Imported calls: the transcript's format. */
  format?: string;
  /** Imported calls: the transcript gave no time, so `ts` is a guess and never joins. */
  ts_inferred?: boolean;
  /** Imported calls: `server_name` is as the transcript spelt it. These config keys could be meant. */
  candidates?: string[];
  /** Imported calls: the source names no tool. */
  unattributable?: boolean;
  /** Imported calls: the addressed server was not there. */
  unknown_server?: boolean;
  /** Imported calls: the client answered that it has no such tool. */
  unknown_tool?: boolean;
  /** Imported calls without a random id: a keyed hash by which `import` knows the call again. */
  fingerprint?: string;
  prompt?: PromptPointer;
}

export const isFailure = (outcome: Outcome) =>
  outcome === 'error' || outcome === 'soft_error' || outcome === 'unanswered';

export const isSuccess = (outcome: Outcome) => outcome === 'ok' || outcome === 'empty';

/** Checks the required fields only. The others may hold anything in a line written by hand. */
export function isCallRecord(value: unknown): value is CallRecord {
  return (
    isObject(value) &&
    value.v === 1 &&
    typeof value.ts === 'string' &&
    typeof value.id === 'string' &&
    typeof value.server_name === 'string' &&
    typeof value.tool_name === 'string' &&
    isObject(value.args_summary) &&
    OUTCOMES.includes(value.outcome as Outcome)
  );
}
