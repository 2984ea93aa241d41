// Writes a seeded folder of Claude Code transcripts. Their lines have the fields and sizes of real ones.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { seeded } from './random.mjs';

const PROJECTS = 50;
const SERVERS = ['github', 'linear', 'docs'];
const OFFERED = SERVERS.flatMap((server) => Array.from({ length: 15 }, (_, n) => `mcp__${server}__tool${n}`));
const SOURCE_LINE = '  const value = await read("src/file.ts"); // a line of code → as a tool returns it\n';
const USAGE = { input_tokens: 3, cache_read_input_tokens: 51_000, output_tokens: 210 };

/** Turns of a request and ten tool calls, with results of 0.1 to 10 kB. One call in `mcpEvery` goes to a server. */
function makeTranscript({ cwd, sessionId, start, steps, mcpEvery }) {
  const lines = [];
  const add = (type, fields) => {
    const timestamp = new Date(start + lines.length * 1000).toISOString();
    const [parentUuid, uuid] = [crypto.randomUUID(), crypto.randomUUID()];
    lines.push(
      JSON.stringify({ parentUuid, cwd, sessionId, version: '2.1.205', type, ...fields, uuid, timestamp }),
    );
  };
  const ask = (content, more) => add('user', { message: { role: 'user', content }, ...more });
  const answer = (block) => {
    const message = { id: `msg_${sessionId}${lines.length}`, model: 'claude-sonnet-4-5', role: 'assistant' };
    add('assistant', { message: { ...message, content: [block], usage: USAGE } });
  };
  let calls = 0;
  for (let step = 1; step <= steps; step++) {
    if (step % 10 === 1) ask(`Look into ticket ${step} on linear and tell me what the cause is.`);
    if (step === 1) add('attachment', { attachment: { type: 'deferred_tools_delta', addedNames: OFFERED } });
    const id = `toolu_01${crypto.randomUUID().replaceAll('-', '').slice(0, 22)}`;
    const name = step % mcpEvery === 0 ? `mcp__${SERVERS[calls++ % 3]}__tool${step % 15}` : 'Read';
    answer({ type: 'text', text: 'I will look at that next. '.repeat(8) });
    answer({ type: 'tool_use', id, name, input: { query: `pool timeout ${step}`, limit: 20 } });
    const content = SOURCE_LINE.repeat(1 + ((step * 37) % 120));
    ask([{ type: 'tool_result', tool_use_id: id, content }], { toolUseResult: { type: 'text', content } });
  }
  return { text: `${lines.join('\n')}\n`, calls };
}

/** Fills a home with about this many bytes of transcripts of the last month. Returns the number of MCP calls. */
export function writeTranscripts(home, bytes, { filesPerMcpFile = 10 } = {}) {
  const random = seeded(1);
  let [written, calls] = [0, 0];
  for (let file = 0; written < bytes; file++) {
    const project = `p${file % PROJECTS}`;
    const [cwd, folder] = [join(home, project), join(home, '.claude/projects', project)];
    for (const path of [cwd, folder]) mkdirSync(path, { recursive: true });
    const sessionId = crypto.randomUUID();
    const transcript = makeTranscript({
      cwd,
      sessionId,
      start: Date.now() - (29 - (28 * written) / bytes) * 86_400_000,
      steps: 10 + Math.floor(random() ** 3 * 280),
      mcpEvery: file % filesPerMcpFile === 0 ? 10 : Number.POSITIVE_INFINITY,
    });
    writeFileSync(join(folder, `${sessionId}.jsonl`), transcript.text);
    written += Buffer.byteLength(transcript.text);
    calls += transcript.calls;
  }
  return calls;
}
