// The calls that go through the wrapper: those of the recorded runs in MCP_ATTRIB_DATA, or else made-up ones of
// the same sizes. Half of those have one argument of about 45 bytes, and one in fifty has over a kilobyte.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { seeded } from './random.mjs';

const WORDS = 'weekly sales report for the northern region with a chart of open issues'.split(' ');

function generateCalls(count) {
  const random = seeded(1);
  const pick = (list) => list[Math.floor(random() * list.length)];
  const words = (length) => Array.from({ length }, () => pick(WORDS)).join(' ');
  const path = () => `/srv/reports/${pick(WORDS)}_${pick(WORDS)}.md`;
  const kinds = [
    () => ['search', { query: words(6) }],
    () => ['read_file', { path: path() }],
    () => ['fetch', { url: `https://example.com/${pick(WORDS)}?page=2` }],
    () => ['list_items', { category: pick(WORDS), limit: 20 }],
    () => ['write_file', { path: path(), content: `${words(10)}\n`.repeat(1 + random() ** 8 * 40) }],
  ];
  return Array.from({ length: count }, () => {
    const [tool, args] = pick(kinds)();
    return { tool, args, reply: { text: words(8), bytes: Math.floor(random() ** 3 * 1500) } };
  });
}

export function loadCalls() {
  const file = process.env.MCP_ATTRIB_DATA && join(process.env.MCP_ATTRIB_DATA, 'runs.jsonl');
  if (!file || !existsSync(file)) return { origin: 'generated', calls: generateCalls(930) };
  const runs = readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const calls = runs
    .flatMap((run) => run.calls)
    .map(({ tool, args, result_head, result_bytes }) => ({
      tool,
      args,
      reply: { text: result_head ?? '', bytes: result_bytes ?? 0 },
    }));
  return { origin: 'recorded', calls };
}
