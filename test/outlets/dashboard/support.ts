import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { replayWeek, writeConfig } from '../../../examples/reference-week/week.mjs';
import { cli } from '../../support/sandbox.ts';
import { until } from '../../support/wrapper.ts';

/** Runs the command beside the test, which may itself be serving it. */
export function start(box, args, env = {}) {
  const child = spawn(process.execPath, [cli, ...args], { cwd: box.cwd, env: { ...box.env, ...env } });
  onTestFinished(() => child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].on('data', (chunk) => {
      output[stream] += chunk;
    });
  }
  return { child, output, ended: once(child, 'close').then(([status]) => ({ status, ...output })) };
}

export async function startDashboard(box, ...args) {
  const { child, output } = start(box, ['dashboard', '--port', '0', ...args]);
  await until(() => output.stdout.includes('\n') || child.exitCode !== null, 'the address');
  if (!output.stdout) throw new Error(output.stderr);
  const url = new URL(output.stdout.trim());
  const at = (path, query = {}) =>
    `${url.origin}${path}?${new URLSearchParams({ token: url.searchParams.get('token'), ...query })}`;
  return { url, at, child };
}

/** The reference week, through real wrappers. Returns the transcript of the misfiled issue. */
export function logReferenceWeek(box) {
  const config = join(box.home, 'mcp.json');
  writeConfig(config);
  const { mcpServers } = JSON.parse(readFileSync(config, 'utf8'));
  for (const [name, entry] of Object.entries(mcpServers))
    entry.args = [cli, 'wrap', '--name', name, '--client', 'flat', '--', entry.command, ...entry.args];
  box.write(config, { mcpServers });
  return replayWeek(config, box);
}

/** Appends calls to a store's log. Each needs only its id. */
export function logCalls(store, calls, folder = 'calls') {
  const usual = {
    v: 1,
    ts: '2026-03-02T10:00:00.000Z',
    server_name: 'notes',
    tool_name: 'read',
    args_summary: {},
    outcome: 'ok',
  };
  mkdirSync(join(store, folder), { recursive: true });
  for (const call of calls.map((given) => ({ ...usual, ...given })))
    appendFileSync(join(store, folder, `${call.ts.slice(0, 10)}.jsonl`), `${JSON.stringify(call)}\n`);
}

export const numbered = (length, more = (_n) => ({})) =>
  Array.from({ length }, (_, n) => ({ id: `call-${n}`, ...more(n) }));

/** Stores a model's answer that a call went to the wrong server. */
export function logJudgement(store, answer) {
  const fact = { v: 1, ts: '2026-03-02T12:00:00.000Z', by: 'model', verdict: 'wrong', ...answer };
  mkdirSync(join(store, 'judgements'), { recursive: true });
  appendFileSync(join(store, 'judgements', '2026-03-02.jsonl'), `${JSON.stringify(fact)}\n`);
}
