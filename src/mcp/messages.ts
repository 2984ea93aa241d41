import { parseExact } from '../base/exact-json.ts';
import { asObject, isObject, type Json, type JsonObject } from '../base/json.ts';
import type { Overlong } from './framing.ts';

const LOOKS_LIKE_JSON = /^\s*[{[]/;
const ID = String.raw`"id"\s*:\s*("[^"\\]*"|-?(?:0|[1-9]\d*))`;
const ID_AT_HEAD = new RegExp(String.raw`^\s*\{[^{[]*?${ID}`);
const ID_AT_TAIL = new RegExp(String.raw`${ID}[^}\]]*\}\s*$`);

/** Enough of an overlong message to log that the call was made, or answered. */
function parseEnds({ head, tail, bytes }: Overlong): JsonObject {
  const [start, end] = [head.toString(), tail.toString()];
  const id = parseExact((ID_AT_HEAD.exec(start) ?? ID_AT_TAIL.exec(end))?.[1] ?? 'null');
  const method = /^\s*\{[^{[]*?"method"\s*:\s*"([^"]*)"/.exec(start)?.[1];
  if (!method)
    return { id, result: { isError: /"isError"\s*:\s*true/.test(start + end) }, unreadBytes: bytes };
  const name = /"params"\s*:\s*\{[^{[]*?"name"\s*:\s*"([^"]*)"/.exec(start)?.[1] ?? '';
  return { id, method, params: { name, arguments: { '…': `…[+${bytes}]` } } };
}

/** The messages on a line: several in a batch, and none in a banner or anything else that is not JSON-RPC. */
export function messagesIn(line: Buffer | Overlong): JsonObject[] {
  try {
    if (!Buffer.isBuffer(line)) return [parseEnds(line)];
    const text = line.toString();
    const parsed = LOOKS_LIKE_JSON.test(text) ? parseExact(text) : [];
    return Array.isArray(parsed) ? parsed.filter(isObject) : [parsed as JsonObject];
  } catch {
    return [];
  }
}

/** `1` and `"1"` are different ids. As keys of a Map they stay so, and big integers compare by value. */
export type RequestId = string | number | bigint;

export const requestId = (id: Json | undefined): RequestId | undefined =>
  typeof id === 'string' || typeof id === 'number' || typeof id === 'bigint' ? id : undefined;

/** The start of the protocol's own keys in `_meta`. */
export const META = 'io.modelcontextprotocol/';

/** What a server says of itself: in its handshake or, where there is none, beside any result. */
export const serverInfoIn = (result: JsonObject) =>
  result.serverInfo ?? asObject(result._meta)[`${META}serverInfo`];
