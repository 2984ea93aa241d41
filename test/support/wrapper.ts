import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { cli } from './sandbox.ts';

/** The command line of mock-server.mjs. */
export const mock = (config = {}) => [
  process.execPath,
  join(import.meta.dirname, 'mock-server.mjs'),
  JSON.stringify(config),
];

export async function until(condition, what = 'the condition') {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(20)) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`gave up waiting for ${what}`);
}

export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** Starts `wrap` with these words, and speaks JSON-RPC to it as a bare client. */
export function startWrapper(box, words, options = {}) {
  const child = spawn(process.execPath, [cli, 'wrap', ...words], {
    cwd: box.cwd,
    ...options,
    env: { ...box.env, ...options.env },
  });
  onTestFinished(() => child.kill('SIGKILL'));
  const exited = once(child, 'close').then(([code, signal]) => ({ code, signal }));
  const waiting = new Map();
  const lines = [];
  let stderr = '';
  let lastId = 0;
  child.stdin.on('error', () => {});
  child.stderr.on('data', (chunk) => {
    stderr += chunk;
  });
  createInterface({ input: child.stdout }).on('line', (line) => {
    lines.push(line);
    if (/^[{[].*[}\]]$/s.test(line) && !line.startsWith('[boot')) {
      for (const message of [JSON.parse(line)].flat())
        if (!message.method) waiting.get(message.id)?.(message);
    }
  });

  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const request = (method, params) =>
    new Promise((resolve) => {
      waiting.set(++lastId, resolve);
      send({ id: lastId, method, params });
    });
  return {
    child,
    exited,
    lines,
    send,
    request,
    stderr: () => stderr,
    call: (name, args = {}, _meta = undefined) => request('tools/call', { name, arguments: args, _meta }),
    close: () => child.stdin.end() && exited,
    /** The handshake, then every page of tools. */
    async connect(client = 'test-client') {
      await request('initialize', {
        protocolVersion: '2025-06-18',
        capabilities: {},
        clientInfo: { name: client, version: '1' },
      });
      send({ method: 'notifications/initialized' });
      const tools = [];
      let cursor;
      do {
        const { result } = await request('tools/list', { cursor });
        tools.push(...result.tools);
        cursor = result.nextCursor;
      } while (cursor !== undefined);
      return tools;
    },
  };
}

/** A connected wrapper around a mock with these tools. */
export async function wrappedMock(box, name, tools, flags = [], options = {}) {
  const wrapper = startWrapper(box, ['--name', name, ...flags, '--', ...mock({ tools })], options);
  await wrapper.connect();
  return wrapper;
}
