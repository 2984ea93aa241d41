// `import` and then `report` on Claude Code transcripts, against one Node pass that parses the same files.
// With CODEBURN set to the script of an installed codeburn, that is timed on the same transcripts.
import assert from 'node:assert';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import {
  cli,
  figure,
  isQuick,
  median,
  printRatios,
  scratch,
  timeNode,
  timeParsing,
} from './support/measure.mjs';
import { writeTranscripts } from './support/transcripts.mjs';

const BYTES = isQuick ? 80e6 : 800e6;
const remove = (name) => rmSync(join(scratch, name), { recursive: true, force: true });

function timeOurs(calls) {
  remove('.mcp-attrib');
  const runs = [timeNode([cli, 'import']), timeNode([cli, 'report', '--json'])];
  assert.equal(JSON.parse(runs[1].stdout).calls, calls);
  return runs[0].seconds + runs[1].seconds;
}

function timeCodeburn() {
  remove('.cache');
  return timeNode([process.env.CODEBURN, 'report', '--period', 'all', '--format', 'json']).seconds;
}

const rows = [];
for (const [filesPerMcpFile, share, limit] of [
  [10, 'one file in ten', 0.5],
  [1, 'every file'],
]) {
  remove('.claude');
  const calls = writeTranscripts(scratch, BYTES, { filesPerMcpFile });
  const rounds = Array.from({ length: 3 }, () => [timeOurs(calls), timeParsing(join(scratch, '.claude'))]);
  const [ours, parse] = [0, 1].map((at) => median(rounds.map((round) => round[at])));
  rows.push([
    `${figure(BYTES / 1e6)} MB, with MCP calls in ${share}, against parsing`,
    ours,
    parse,
    's',
    limit,
  ]);
  if (process.env.CODEBURN) rows.push(['The same, against codeburn', ours, timeCodeburn(), 's']);
}
printRatios(rows);
