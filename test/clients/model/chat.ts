// OpenAI's Chat Completions API, which most clients take from any provider.
import { randomUUID } from 'node:crypto';
import type { Api, Reply } from './api.ts';

function complete({ model, stream }, content: object, finish_reason: string): Reply {
  const message = { role: 'assistant', ...content };
  const head = { id: `chatcmpl-${randomUUID()}`, created: Math.floor(Date.now() / 1000), model };
  const usage = { prompt_tokens: 10, completion_tokens: 10, total_tokens: 20 };
  if (!stream)
    return {
      json: { ...head, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage },
    };
  const chunk = { ...head, object: 'chat.completion.chunk' };
  const events = [
    { ...chunk, choices: [{ index: 0, delta: message, finish_reason: null }] },
    { ...chunk, choices: [{ index: 0, delta: {}, finish_reason }], usage },
  ];
  return { events, end: 'data: [DONE]\n\n' };
}

export const chat: Api = {
  path: /\/chat\/completions$/,
  tools: ({ tools = [] }) => tools.map((tool) => tool.function),
  lastResult: ({ messages }) => messages.findLast(({ role }) => role === 'tool')?.content,
  call(request, { id, name, args }) {
    const call = {
      index: 0,
      id: `call_${id}`,
      type: 'function',
      function: { name, arguments: JSON.stringify(args) },
    };
    return complete(request, { content: null, tool_calls: [call] }, 'tool_calls');
  },
  say: (request, content) => complete(request, { content }, 'stop'),
};
