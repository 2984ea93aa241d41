import { asObject, asString, type JsonObject } from '../../../base/json.ts';
import { rpcError } from '../../../model/result.ts';
import type { CallEnding, Listener } from '../format.ts';
import { argsOf, listOf, objectsIn, resultOf } from './content.ts';

function endingOf({ error, output, status }: JsonObject): CallEnding | undefined {
  const { content } = asObject(error);
  if (error) return { result: content ? resultOf(content, true) : rpcError(error) };
  if (status === 'failed') return { outcome: 'error' };
  return output === undefined || output === null ? undefined : { result: resultOf(output) };
}

/** The calls and results in a message of OpenAI's Chat API or an item of its Responses API. */
export function readOpenAi(item: JsonObject, listener: Listener): void {
  const callFunction = (id: string | undefined, { name, arguments: args }: JsonObject) => {
    if (typeof name === 'string') listener.call({ id, name: { exposed: name }, ...argsOf(args) });
  };
  const server = asString(item.server_label);
  for (const call of objectsIn(item.tool_calls)) callFunction(asString(call.id), asObject(call.function));
  if (item.type === 'function_call') callFunction(asString(item.call_id), item);
  else if (item.role === 'tool' || item.type === 'function_call_output') {
    const id = asString(item.tool_call_id ?? item.call_id);
    listener.end(id, () => ({ result: resultOf(item.content ?? item.output) }));
  } else if (item.type === 'mcp_list_tools' && server) {
    // `allowed_tools` may have filtered the list.
    listener.toolList(listOf(server, item.tools), 'some');
  } else if (item.type === 'mcp_call' && server) {
    const name = { server, tool: asString(item.name) };
    listener.call({ id: asString(item.id), name, ...argsOf(item.arguments), ending: endingOf(item) });
  }
}
