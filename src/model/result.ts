import { stringifyExact } from '../base/exact-json.ts';
import { asArray, asObject, asString, isObject, type Json } from '../base/json.ts';
import type { DescribedArgs, Privacy } from './args.ts';
import type { CallRecord } from './call.ts';
import { findCreated } from './created.ts';
import { findMismatch } from './mismatch.ts';
import { outcomeOfText } from './outcome.ts';
import { summarizeError } from './privacy/error-head.ts';
import { maskText } from './privacy/mask.ts';
import { isWriteCall } from './writes.ts';

/** A result, whether it came over the wire or from a transcript. */
export interface Result {
  text: string;
  /** Blocks that are not text, serialized only to be measured and hashed. */
  other?: string;
  /** The base64 of images and the like, which a model does not read as tokens. */
  media?: string;
  /** The server or the client marked it as an error. */
  flagged: boolean;
  code?: number;
}

export type ResultFields = Pick<
  CallRecord,
  | 'outcome'
  | 'result_bytes'
  | 'media_bytes'
  | 'result_hash'
  | 'error_code'
  | 'error_head'
  | 'mismatch'
  | 'created'
>;

/** Reads the `result` of a `tools/call`. */
export function toolResult(result: Json | undefined): Result {
  const { content, structuredContent, toolResult: firstRevision, isError } = asObject(result);
  const texts: string[] = [];
  let other = '';
  let media = '';
  for (const block of typeof content === 'string' ? [{ text: content }] : asArray(content)) {
    const text = asString(asObject(block).text);
    const encoded = asString(asObject(block).data ?? asObject(asObject(block).resource).blob);
    if (text !== undefined) texts.push(text);
    else if (encoded !== undefined) media += encoded;
    else other += serialize(block);
  }
  // Structured content normally repeats the text, so it counts only where there is none.
  const structured = structuredContent ?? firstRevision;
  const text = texts.join('\n') || (structured === undefined ? '' : serialize(structured));
  return { text, other, media, flagged: isError === true };
}

/** Reads the `error` of a JSON-RPC response. */
export function rpcError(error: Json | undefined): Result {
  const { message, code } = asObject(error);
  const text = asString(isObject(error) ? message : error) ?? '';
  return { text, flagged: true, code: typeof code === 'number' ? code : undefined };
}

function serialize(value: Json): string {
  try {
    return stringifyExact(value);
  } catch {
    return '[nested too deeply]';
  }
}

/** All that is kept of a result: its size, a keyed hash, the masked head of a failure, and what a write made. */
export function describeResult(result: Result, args: DescribedArgs, privacy: Privacy): ResultFields {
  const { text, other = '', media = '', flagged, code } = result;
  const read = flagged ? 'error' : outcomeOfText(text);
  const isWrite = isWriteCall(args.tool, args.fields);
  const fields: ResultFields = {
    // A write often has nothing to say when it works.
    outcome: read === 'empty' && (other || media || isWrite) ? 'ok' : read,
    result_bytes: Buffer.byteLength(text) + Buffer.byteLength(other),
    media_bytes: media.length || undefined,
    result_hash: privacy.hash(text + other + media),
    error_code: code,
  };
  // Errors quote arguments, so a user who keeps no values keeps no error text either.
  if (privacy.args === 'keys') return fields;
  if (read === 'error' || read === 'soft_error') {
    fields.error_head = summarizeError(text, args.secrets, args.dropped);
  } else if (read === 'ok') {
    const mismatch = findMismatch(args.fields.args_summary, text);
    if (mismatch) fields.mismatch = { ...mismatch, got: maskText(mismatch.got, args.secrets) };
    if (isWrite) fields.created = findCreated(text, args);
  }
  return fields;
}
