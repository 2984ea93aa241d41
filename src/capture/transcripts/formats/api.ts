import { asObject, asString, type JsonObject } from '../../../base/json.ts';
import type { Listener, TranscriptFormat } from '../format.ts';
import { readAnthropic } from './anthropic.ts';
import { definitionOf, objectsIn, textOf } from './content.ts';
import { readOpenAi } from './openai.ts';
import { refuseIfUnread } from './unread.ts';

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
