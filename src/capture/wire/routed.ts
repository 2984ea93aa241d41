import { stringifyExact } from '../../base/exact-json.ts';
import { asObject, type JsonObject } from '../../base/json.ts';
import { META } from '../../mcp/messages.ts';
import { isBatch, without } from '../../mcp/splice.ts';

/** What becomes of a client's line. */
export interface Routed {
  /** For the server. Absent when every message on the line was stopped. */
  forward?: Buffer;
  /** For the client, with its newline: the answers to the calls that were stopped. */
  reply?: Buffer;
}

function refusal({ id, params }: JsonObject, text: string): JsonObject {
  const stateless = `${META}protocolVersion` in asObject(asObject(params)._meta);
  const result = {
    content: [{ type: 'text', text }],
    isError: true,
    ...(stateless && { resultType: 'complete' }),
  };
  return { jsonrpc: '2.0', id: id ?? null, result };
}

/** Takes the calls that were stopped off a line and answers them. `objections` are by place among `messages`. */
export function refuse(line: Buffer, messages: JsonObject[], objections: Map<number, string>): Routed {
  const refusals = messages.flatMap((message, index) => {
    const objection = objections.get(index);
    return objection && message.id !== undefined ? [refusal(message, objection)] : [];
  });
  const reply = refusals[0] && Buffer.from(`${stringifyExact(isBatch(line) ? refusals : refusals[0])}\n`);
  return { forward: without(line, [...objections.keys()]), reply };
}
