// Times `scan --catalog` against one Node pass that only parses the same file, at two sizes.
// Usage: node bench/scan.mjs [CATALOG]. A catalog that is given is timed as well.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const ROUNDS = 5;
const cli = join(import.meta.dirname, '../dist/cli.cjs');
const home = mkdtempSync(join(tmpdir(), 'mcp-attrib-bench-'));
const PARSE =
  "for (const line of fs.readFileSync(process.argv[1], 'utf8').split('\\n')) line && JSON.parse(line)";

/** Ten tools a server, one of which it shares with its neighbour. */
function catalog(servers) {
  const tool = (name) => ({
    name,
    description: 'What this tool does. '.repeat(10),
    inputSchema: { type: 'object', properties: { id: { type: 'string' }, page: { type: 'number' } } },
  });
  const lines = Array.from({ length: servers }, (_, n) => {
    const names = [`create_item_${n >> 1}`, ...Array.from({ length: 9 }, (_, k) => `get_${n}_part_${k}`)];
    return JSON.stringify({ server: `server-${n}`, tools: names.map(tool) });
  });
  const file = join(home, `${servers}.jsonl`);
  writeFileSync(file, lines.join('\n'));
  return file;
}

function timed(args) {
  const started = performance.now();
  const options = { cwd: home, env: { HOME: home, USERPROFILE: home }, encoding: 'utf8', maxBuffer: 1 << 28 };
  const { status, stdout, stderr } = spawnSync(process.execPath, args, options);
  if (status !== 0 && status !== 1) throw new Error(stderr);
  return { ms: performance.now() - started, stdout };
}

const median = (runs) => runs.map(({ ms }) => ms).sort((a, b) => a - b)[runs.length >> 1];

try {
  const files = [catalog(450), catalog(4500), ...process.argv.slice(2).map((file) => resolve(file))];
  const cases = files.map((file) => ({ file, parses: [], scans: [] }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const { file, parses, scans } of cases) {
      parses.push(timed(['-e', PARSE, file]));
      scans.push(timed([cli, 'scan', '--json', '--client', 'flat', '--catalog', file]));
    }
  }
  console.log('| Servers | Colliding names | Parse only | `scan` | Ratio |\n|--:|--:|--:|--:|--:|');
  for (const { parses, scans } of cases) {
    const { servers, findings } = JSON.parse(scans[0].stdout);
    const names = findings.filter(({ kind }) => kind === 'collision').flatMap(({ tools }) => tools).length;
    const [parse, scan] = [median(parses), median(scans)];
    console.log(
      `| ${servers.length} | ${names} | ${parse.toFixed(0)} ms | ${scan.toFixed(0)} ms | ${(scan / parse).toFixed(1)}× |`,
    );
  }
} finally {
  rmSync(home, { recursive: true });
}
