// Times `import` against a plain split-and-parse pass over the same generated Claude Code transcript.
// Usage: node bench/import.mjs [--quick]
import assert from 'node:assert';
import { closeSync, openSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { cli, median, scratch, timeNode } from './support/measure.mjs';

const [BYTES, ROUNDS] = process.argv.includes('--quick') ? [60e6, 1] : [600e6, 3];
const [transcript, baseline] = ['session.jsonl', 'baseline.cjs'].map((name) => join(scratch, name));

writeFileSync(
  baseline,
  `let rest = '';
  require('node:fs').createReadStream(process.argv[2], { encoding: 'utf8' }).on('data', (chunk) => {
    const lines = chunk.split('\\n');
    lines[0] = rest + lines[0];
    rest = lines.pop();
    for (const line of lines) JSON.parse(line);
  });`,
);

/** Turns of a request and ten tool calls with results of 0.1 to 10 kB, or of `lines` lines. One call in `every` is MCP. */
function generate(every, lines) {
  const fd = openSync(transcript, 'w');
  const source = '  const value = await read("src/file.ts"); // a line of code → as a tool returns it\n';
  let [size, count, calls] = [0, 0, 0];
  const write = (type, content, rest) => {
    const timestamp = new Date(Date.UTC(2026, 0, 1) + ++count * 1000).toISOString();
    const common = { parentUuid: crypto.randomUUID(), cwd: scratch, sessionId: 'bench', version: '2.1.0' };
    const record = {
      ...common,
      type,
      message: { role: type, content, ...rest },
      uuid: crypto.randomUUID(),
      timestamp,
    };
    size += writeSync(fd, `${JSON.stringify(record)}\n`);
  };
  const usage = {
    model: 'model',
    usage: { input_tokens: 3, cache_read_input_tokens: 51_000, output_tokens: 210 },
  };
  for (let step = 1, last = false; !last; step++) {
    last = size >= BYTES;
    const isMcp = last || step % every === 0;
    const id = `toolu_01${String(step).padStart(22, 'A')}`;
    const name = isMcp ? `mcp__${['github', 'linear', 'docs'][calls++ % 3]}__search` : 'Read';
    if (step % 10 === 1) write('user', `Look into ticket ${step} on linear and tell me what the cause is.`);
    write('assistant', [{ type: 'text', text: 'I will look at that next. '.repeat(8) }], usage);
    write(
      'assistant',
      [{ type: 'tool_use', id, name, input: { query: `pool timeout ${step}`, limit: 20 } }],
      usage,
    );
    write('user', [
      { type: 'tool_result', tool_use_id: id, content: source.repeat(lines ?? 1 + ((step * 37) % 120)) },
    ]);
  }
  closeSync(fd);
  return calls;
}

console.log(
  `| \`import\` of ${BYTES / 1e6} MB | MCP calls | Time against split and parse | Peak memory |\n|---|--:|--:|--:|`,
);
for (const [title, every, lines] of [
  ['One MCP call, at the end', Number.POSITIVE_INFINITY],
  ['One tool call in ten is MCP', 10],
  ['Every tool call is MCP', 1],
  ['The same, with results of 5 MB', 1, 57_000],
  ['The same, with results of 24 MB', 1, 273_000],
]) {
  const calls = generate(every, lines);
  const rounds = Array.from({ length: ROUNDS }, () => {
    rmSync(join(scratch, '.mcp-attrib'), { recursive: true, force: true });
    const [plain, ours] = [timeNode([baseline, transcript]), timeNode([cli, 'import', '--json', transcript])];
    assert.equal(JSON.parse(ours.stdout).new_calls, calls);
    return { ratio: ours.seconds / plain.seconds, megabytes: (ours.mb * 2 ** 20) / 1e6 };
  });
  const ratio = median(rounds.map((round) => round.ratio)).toFixed(2);
  const megabytes = Math.round(Math.max(...rounds.map((round) => round.megabytes)));
  console.log(`| ${title} | ${calls.toLocaleString('en-US')} | ${ratio}× | ${megabytes} MB |`);
}
