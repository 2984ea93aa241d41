import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { onTestFinished } from 'vitest';
import { cli, sandbox } from '../support/sandbox.ts';
import { mock } from '../support/wrapper.ts';

export const read = (file) => readFileSync(file, 'utf8');
export const serversIn = (file) => JSON.parse(read(file)).mcpServers;
export const flag = ({ args }, name) => (args.includes(name) ? args[args.indexOf(name) + 1] : undefined);
export const tool = (name, ...keys) => ({
  name,
  inputSchema: {
    type: 'object',
    properties: Object.fromEntries(keys.map((key) => [key, { type: 'string' }])),
  },
});

let announced = 0;

/** An entry for a mock server, which announces a name of its own unless `config` gives one. */
export function entry(tools, extra = {}, config = {}) {
  const [command, ...args] = mock({ tools, info: { name: `mock-${++announced}`, version: '1' }, ...config });
  return { command, args, ...extra };
}

/** A sandbox with one config file, and the commands aimed at it. */
export function withConfig(servers, path = 'agent.json') {
  const box = sandbox();
  const file = box.write(
    path,
    typeof servers === 'string' ? servers : JSON.stringify({ mcpServers: servers }, null, 2),
  );
  const on = (command, ...args) => box.run([command, '--config', file, ...args]);
  return {
    ...box,
    file,
    original: read(file),
    on,
    install: (...args) => on('install', '--yes', ...args),
    uninstall: (...args) => on('uninstall', '--yes', ...args),
    scan: (...args) => scanned(on('scan', '--json', ...args)),
  };
}

export function scanned({ status, stdout, stderr }) {
  const { servers, findings } = JSON.parse(stdout || '{}');
  return {
    status,
    stdout,
    stderr,
    servers,
    findings,
    of: (kind) => findings.filter((finding) => finding.kind === kind),
  };
}

/** Leaves the test's own event loop free, for a server in this process or for acting while the command waits. */
export function start(box, args) {
  const child = spawn(process.execPath, [cli, ...args], { cwd: box.cwd, env: box.env });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'])
    child[name].on('data', (chunk) => {
      output[name] += chunk;
    });
  return { child, output, done: once(child, 'close').then(([status]) => ({ status, ...output })) };
}

/** The SDK's client, started from an entry as a desktop app would: with no Node on its PATH. */
export async function connectTo(box, { command, args, env }) {
  const client = new Client({ name: 'test-client', version: '1' });
  const bare = { HOME: box.home, PATH: '/nonexistent', ...env };
  await client.connect(
    new StdioClientTransport({ command, args, env: bare, cwd: box.cwd, stderr: 'ignore' }),
  );
  onTestFinished(() => client.close());
  return client;
}

/** Runs, in a shell, the command that a fix ends with, and agrees to what it asks. */
export function paste(box, fix) {
  const command = fix.slice(fix.lastIndexOf('mcp-attrib '));
  const script = `run() { "$NODE" "$CLI" "$@"; }; yes | ${command.replace('mcp-attrib', 'run')}`;
  const env = { ...box.env, NODE: process.execPath, CLI: cli };
  const { status, stderr } = spawnSync('sh', ['-c', script], { cwd: box.cwd, env, encoding: 'utf8' });
  if (status !== 0) throw new Error(`${command} exited ${status}: ${stderr}`);
}
