import * as v from 'valibot';
import { tryParseExact } from '../base/exact-json.ts';
import { isObject, type JsonObject } from '../base/json.ts';
import { lineParser, optionalFlag, optionalNumber, optionalText, optionalTexts } from './line-parser.ts';
import { STANCES } from './request-words.ts';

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

const optionalAmount = v.optional(v.pipe(v.number(), v.minValue(0), v.maxValue(Number.MAX_SAFE_INTEGER)));

/** Checks a line of `calls/` or `imported/`. docs/log-format.md describes each field. */
export const parseCallRecord = lineParser(() => ({
  v: v.literal(1),
  /** When the call was made, in ISO 8601. */
  ts: v.string(),
  /** The server's key in the user's config. */
  server_name: v.string(),
  /** The server's own name for the tool, without our prefix. */
  tool_name: v.string(),
  args_summary: v.custom<JsonObject>(isObject),
  outcome: v.picklist(OUTCOMES),
  id: v.string(),

  /** A hook wrote the line. Otherwise its folder tells whether a wrapper or an import did. */
  source: v.optional(v.literal('hook')),
  duration_ms: optionalAmount,
  /** Hooks, where the client times the call itself: how long the call waited before that, as for an approval. */
  waited_ms: optionalAmount,
  /** The size of what the model reads. Images, audio and other base64 count in `media_bytes` instead. */
  result_bytes: optionalAmount,
  media_bytes: optionalAmount,
  /** The name that the client announced or, failing that, its profile's id. */
  client: optionalText,
  /** The profile's id, such as `claude-desktop`, where that is known and is not `client`. */
  client_id: optionalText,
  /** One run of one wrapper or, for an imported call, the conversation. */
  session: optionalText,
  project: optionalText,
  /** The name that the client used, where it is not `tool_name`. */
  exposed_name: optionalText,
  client_call_id: optionalText,
  conversation_id: optionalText,
  /** Who was signed in to the client, where it tells its hooks. */
  account: optionalText,
  traceparent: optionalText,
  request_id: optionalText,
  catalog_hash: optionalText,
  args_hash: optionalText,
  /** A keyed hash of the texts that the summary does not hold whole. It tells two of equal length apart. */
  omitted_hash: optionalText,
  result_hash: optionalText,
  /** The arguments in which something was masked. */
  masked: optionalTexts,
  /** The arguments in which something was cut. `…` means that arguments themselves are missing. */
  cut: optionalTexts,
  error_code: optionalNumber,
  error_head: optionalText,
  mismatch: v.optional(v.object({ key: v.string(), asked: v.string(), got: v.string() })),
  /** The ids of the routing rules that the full arguments matched. */
  rules: optionalTexts,
  /** The other server on which a rule says that this call belongs. That server may not have been running. */
  rule_server: optionalText,
  /** Why the guard stepped in, and what came of it. `meant` is the server that it had in mind instead. */
  guard: v.optional(
    v.object({
      cause: v.picklist(['protect', 'rule', 'collision', 'sign']),
      result: v.picklist(['refused', 'asked', 'approved', 'declined', 'approved_earlier', 'repeated']),
      meant: optionalText,
    }),
  ),
  /** Whether the call writes, where its arguments tell, as SQL does. Otherwise it is absent, and the tool decides. */
  writes: optionalFlag,
  /** The repos, paths and tables that the full arguments name, each as "kind value". */
  resources: optionalTexts,
  /** The URL or id that a successful write's result gives for what it made. */
  created: optionalText,

  /** Imported calls: the transcript's format. */
  format: optionalText,
  /** Imported calls: the transcript gave no time, so `ts` is a guess and never joins. */
  ts_inferred: optionalFlag,
  /** Imported calls: `server_name` is as the transcript wrote it. These config keys could be meant. */
  candidates: optionalTexts,
  /** Imported calls: the source names no tool. */
  unattributable: optionalFlag,
  /** Imported calls: the addressed server was not there. */
  unknown_server: optionalFlag,
  /** Imported calls: the client answered that it has no such tool. */
  unknown_tool: optionalFlag,
  /** Imported calls without a random id: a keyed hash by which `import` knows the call again. */
  fingerprint: optionalText,
  prompt: v.optional(
    v.object({
      servers: v.array(v.string()),
      /** See `RequestWords`. Where it is absent, the words are those of `servers`. */
      words: v.optional(v.record(v.string(), v.picklist(STANCES))),
      several: optionalFlag,
      unusual: optionalFlag,
      file: v.string(),
      at: v.union([v.number(), v.string()]),
    }),
  ),
}));

// This type is published, so it must not refer to line-parser.ts, whose types need valibot.
export type CallRecord = NonNullable<ReturnType<typeof parseCallRecord>>;

export type GuardNote = NonNullable<CallRecord['guard']>;

/** An argument for which the result states another value. */
export type Mismatch = NonNullable<CallRecord['mismatch']>;

/**
 * Which servers the user's request names, and where that request is. Its text is never copied. Only the reader
 * of the transcript's format knows what `at` means, such as a byte offset.
 */
export type PromptPointer = NonNullable<CallRecord['prompt']>;

export const isFailure = (outcome: Outcome) =>
  outcome === 'error' || outcome === 'soft_error' || outcome === 'unanswered';

export const isSuccess = (outcome: Outcome) => outcome === 'ok' || outcome === 'empty';

/** The record on a line of the log, with every digit of its big integers. */
export const parseCallLine = (line: string) => parseCallRecord(tryParseExact(line));
