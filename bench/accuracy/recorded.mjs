// Recorded agent runs, written out as Anthropic message arrays and read through `import`.
import { hash } from 'node:crypto';
import { join } from 'node:path';
import { Product, readLines } from './product.mjs';

const idOf = (run, index) => `mcptoolu_${hash('sha256', `${run} ${index}`).slice(0, 24)}`;

/** Only a result's head was kept. Filler restores its size, so that a long one is not taken for short. */
export const resultOf = ({ result_head, result_bytes }) =>
  result_head + '.'.repeat(Math.max(0, result_bytes - Buffer.byteLength(result_head)));

function messagesOf({ id: run, task, calls }) {
  const turns = calls.flatMap((call, index) => {
    const id = idOf(run, index);
    const use = { type: 'mcp_tool_use', id, server_name: call.server, name: call.tool, input: call.args };
    if (call.is_error === null) return [use];
    return [
      use,
      { type: 'mcp_tool_result', tool_use_id: id, is_error: call.is_error, content: resultOf(call) },
    ];
  });
  return [
    { role: 'user', content: task },
    { role: 'assistant', content: turns },
  ];
}

/** Every call as the product judged it, and whether it is labelled as misaddressed. */
export async function judgeRecordedRuns(data) {
  const runs = readLines(join(data, 'runs.jsonl'));
  const misaddressed = readLines(join(data, 'runs.labels.jsonl'))
    .filter(({ label }) => label === 'misaddressed')
    .map(({ id, call_index }) => idOf(id, call_index));
  const connected = new Set(runs.flatMap(({ servers }) => servers));
  const catalogs = readLines(join(data, 'catalogs.jsonl')).filter(({ server }) => connected.has(server));

  const product = new Product();
  try {
    const files = runs.map((run) => product.write(`${run.id}.json`, [messagesOf(run)]));
    await product.run(['import', ...files, '--catalog', product.write('catalogs.jsonl', catalogs)]);
    const calls = await product.lines('calls');
    return {
      recorded: runs.flatMap((run) => run.calls).length,
      calls: calls.map((call) => ({ ...call, misaddressed: misaddressed.includes(call.client_call_id) })),
    };
  } finally {
    product.remove();
  }
}
