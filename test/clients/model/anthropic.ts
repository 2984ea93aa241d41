// Anthropic's Messages API, streamed.
import { randomUUID } from 'node:crypto';
import type { Api, Reply } from './api.ts';

function stream({ model }, content_block: object, delta: object, stop_reason: string): Reply {
  const usage = { input_tokens: 10, output_tokens: 10 };
  const message = {
    id: `msg_${randomUUID()}`,
    type: 'message',
    role: 'assistant',
    model,
    content: [],
    usage,
  };
  return {
    events: [
      { type: 'message_start', message },
      { type: 'content_block_start', index: 0, content_block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason }, usage },
      { type: 'message_stop' },
    ],
  };
}

export const anthropic: Api = {
  path: /\/v1\/messages(\?|$)/,
  tools: ({ tools = [] }) => tools,
  lastResult: ({ messages }) =>
    messages.flatMap(({ content }) => content).findLast(({ type }) => type === 'tool_result')?.content,
  call: (request, { id, name, args }) =>
    stream(
      request,
      { type: 'tool_use', id: `toolu_01${id}`, name, input: {} },
      { type: 'input_json_delta', partial_json: JSON.stringify(args) },
      'tool_use',
    ),
  say: (request, text) =>
    stream(request, { type: 'text', text: '' }, { type: 'text_delta', text }, 'end_turn'),
};
