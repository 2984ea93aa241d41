// OpenAI's Responses API, as Codex uses it. The model is not given the servers' tools. It writes JavaScript for the
// tool `exec`, which finds them in `ALL_TOOLS` and calls them through `tools`.
import { randomUUID } from 'node:crypto';
import type { Api, Reply } from './api.ts';

const LISTING_ID = 'call_list_the_tools';
// A description ends in the tool's types, which would take the list past the limit on a script's output.
const LISTING = `text(ALL_TOOLS.filter(({ name }) => name.startsWith('mcp__'))
  .map(({ name, description }) => ({ name, description: description.slice(0, 200) })))`;

function stream(item: object): Reply {
  const id = `resp_${randomUUID()}`;
  const usage = { input_tokens: 10, output_tokens: 10, total_tokens: 20 };
  return {
    events: [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id, usage } },
    ],
  };
}

/** Without the first line, Codex returns before a slow script has ended. */
const exec = (call_id: string, code: string) =>
  stream({
    type: 'custom_tool_call',
    call_id,
    namespace: 'functions',
    name: 'exec',
    input: `// @exec: {"yield_time_ms": 120000}\n${code}`,
  });

const outputs = ({ input }) => input.filter(({ type }) => type === 'custom_tool_call_output');
const listing = (request) => outputs(request).find(({ call_id }) => call_id === LISTING_ID)?.output;

export const responses: Api = {
  path: /\/responses$/,
  // A request for structured output is the client's own, such as for a title.
  discover: (request) => (request.text?.format || listing(request) ? undefined : exec(LISTING_ID, LISTING)),
  tools: (request) => JSON.parse(listing(request)?.at(-1).text ?? '[]'),
  lastResult: (request) => outputs(request).at(-1)?.output,
  call: (_request, { id, name, args }) =>
    exec(`call_${id}`, `text(await tools.${name}(${JSON.stringify(args)}))`),
  say: (_request, text) =>
    stream({
      type: 'message',
      role: 'assistant',
      id: `msg_${randomUUID()}`,
      content: [{ type: 'output_text', text }],
    }),
};
