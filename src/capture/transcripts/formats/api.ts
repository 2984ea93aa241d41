import { asObject, asString, type JsonObject } from '../../../base/json.ts';
import { rpcError } from '../../../model/result.ts';
import type { CallEnding, Listener, TranscriptFormat } from '../format.ts';
import { argsOf, definitionOf, listOf, objectsIn, resultOf, textOf } from './content.ts';
import { refuseIfUnread } from './unread.ts';

function endingOf({ error, output, status }: JsonObject): CallEnding | undefined {
  const { content } = asObject(error);
  if (error) return { result: content ? resultOf(content, true) : rpcError(error) };
  if (status === 'failed') return { outcome: 'error' };
  return output === undefined || output === null ? undefined : { result: resultOf(output) };
}

/** The calls and results in a message of OpenAI's Chat API or an item of its Responses API. */
function readOpenAi(item: JsonObject, listener: Listener): void {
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

/** The calls and results in a message of Anthropic's API. */
function readAnthropic(message: JsonObject, listener: Listener): void {
  for (const block of objectsIn(message.content)) {
    const [id, tool, server] = [block.id, block.name, block.server_name].map(asString);
    if (block.type === 'tool_use' && tool) listener.call({ id, name: { exposed: tool }, args: block.input });
    else if (block.type === 'mcp_tool_use' && server)
      listener.call({ id, name: { server, tool }, args: block.input });
    else if (block.type === 'tool_result' || block.type === 'mcp_tool_result') {
      listener.end(asString(block.tool_use_id), () => ({
        result: resultOf(block.content, block.is_error === true),
      }));
    }
  }
}

const ROLE = /^(?:system|developer|user|assistant|tool)$/;
const ITEM = /^(?:mcp_call|mcp_list_tools|function_call)$/;

function readMessage(message: JsonObject, listener: Listener): void {
  // Other tools' messages look like these until their first call.
  refuseIfUnread(message);
  const answersTools = objectsIn(message.content).some(({ type }) => type === 'tool_result');
  if (message.role === 'user' && !answersTools) listener.prompt(textOf(message.content));
  else if (message.role === 'assistant') listener.note(textOf(message.content));
  readAnthropic(message, listener);
  readOpenAi(message, listener);
}

/** Message arrays of the Anthropic and OpenAI APIs, which look alike until their first tool call. */
export const api: TranscriptFormat = {
  id: 'api',
  title: 'API messages',
  unmarked: true,

  recognises: (record) =>
    (ROLE.test(asString(record.role) ?? '') && ('content' in record || 'tool_calls' in record)) ||
    ITEM.test(asString(record.type) ?? '') ||
    objectsIn(record.choices).some(({ message }) => message),

  read(record, listener) {
    if (record.role || record.type) return readMessage(record, listener);
    // What is left of a request or a response without its messages.
    const tools = objectsIn(record.tools).map((tool) => asObject(tool.function ?? tool));
    listener.toolList(
      tools.flatMap((tool) =>
        typeof tool.name === 'string' ? { name: { exposed: tool.name }, definition: definitionOf(tool) } : [],
      ),
      'some',
    );
    listener.prompt(asString(record.input) ?? '');
    for (const { message } of objectsIn(record.choices)) readMessage(asObject(message), listener);
  },
};
