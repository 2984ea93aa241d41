// Runs the main job with an installed command: install, scan, a real call, report, uninstall.
// Usage: main-job.mjs COMMAND
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startFlatHost } from '../examples/flat-host.mjs';
import { realServer } from '../examples/tour/stage.mjs';

const command = process.argv[2];
const cwd = mkdtempSync(join(tmpdir(), 'mcp-attrib-'));
const env = { PATH: process.env.PATH, HOME: cwd };
const run = (line) => execFileSync(command, line.split(' '), { cwd, env, encoding: 'utf8' });
const config = join(cwd, 'mcp.json');
const original = JSON.stringify({ mcpServers: { files: realServer('filesystem', [cwd]) } });

try {
  writeFileSync(config, original);
  run('install --config mcp.json --client flat --yes');
  run('scan --config mcp.json --client flat');
  const host = await startFlatHost(config, { env, cwd });
  await host.call('list_directory', { path: cwd });
  await host.close();

  assert.equal(JSON.parse(run('report --since 7d --json')).servers[0].server_name, 'files');
  assert.match(run('report --format html'), /1 call/);
  assert.match(run('--help'), /dashboard/);
  run('doctor --config mcp.json');
  writeFileSync(join(cwd, 'config.toml'), '[mcp_servers.a]\ncommand = "a"\n');
  writeFileSync(join(cwd, 'config.yaml'), 'mcpServers:\n  b:\n    command: b\n');
  assert.match(
    run('install --config config.toml --config config.yaml --dry-run'),
    /config.toml.*config.yaml/s,
  );
  run('uninstall --config mcp.json --yes');
  assert.equal(readFileSync(config, 'utf8'), original);
  const library = await import(createRequire(realpathSync(command)).resolve('mcp-attrib'));
  assert.equal(typeof library.attribute, 'function');
  console.log(`The main job ran on Node ${process.version}.`);
} finally {
  rmSync(cwd, { recursive: true, force: true });
}
