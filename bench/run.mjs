// What `npm run bench` runs. Usage: run.mjs [NAME…] [--quick]
import { spawnSync } from 'node:child_process';
import { cpus, totalmem } from 'node:os';
import { join } from 'node:path';

const words = process.argv.slice(2);
const flags = words.filter((word) => word.startsWith('--'));
const named = words.filter((word) => !word.startsWith('--'));

console.log(
  `Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`,
);
// `accuracy`, `clickhouse`, `masking`, `remote` and `scan` run only when named.
const USUAL = ['shapes', 'report', 'commands', 'import', 'relay', 'hook', 'size'];
for (const name of named.length > 0 ? named : USUAL) {
  console.log(`\n## ${name}\n`);
  const { status } = spawnSync(process.execPath, [join(import.meta.dirname, `${name}.mjs`), ...flags], {
    stdio: 'inherit',
  });
  if (status !== 0) process.exitCode = 1;
}
