// The built command, run in a home of its own.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';

const cli = join(import.meta.dirname, '../../dist/cli.cjs');
const standIn = join(import.meta.dirname, 'stand-in.mjs');

const parseLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export const readLines = (file) => parseLines(readFileSync(file, 'utf8'));

export class Product {
  home = realpathSync(mkdtempSync(join(tmpdir(), 'mcp-attrib-accuracy-')));
  where = { cwd: this.home, env: { HOME: this.home, USERPROFILE: this.home, TZ: 'UTC' } };

  async run(words, input = '') {
    const running = promisify(execFile)(process.execPath, [cli, ...words], {
      ...this.where,
      maxBuffer: 1 << 28,
    });
    running.child.stdin.end(input);
    return (await running).stdout;
  }

  async lines(...words) {
    return parseLines(await this.run([...words, '--json']));
  }

  async rate() {
    return JSON.parse(await this.run(['report', '--json'])).wrong_server;
  }

  /** Writes a JSON value a line, and returns the path. */
  write(name, values) {
    const file = join(this.home, name);
    writeFileSync(file, values.map((value) => `${JSON.stringify(value)}\n`).join(''));
    return file;
  }

  /** A real wrapper around a stand-in that lists these tools. */
  async wrap(name, tools, client) {
    const server = [process.execPath, standIn, this.write(`${name}.tools`, [tools])];
    const words = [cli, 'wrap', '--name', name, '--client', client, '--group', 'run', '--', ...server];
    const child = spawn(process.execPath, words, { ...this.where, stdio: ['pipe', 'pipe', 'ignore'] });
    const waiting = new Map();
    createInterface({ input: child.stdout }).on('line', (line) => waiting.get(JSON.parse(line).id)());
    const request = (id, method, params) =>
      new Promise((resolve) => {
        waiting.set(id, resolve);
        child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
      });
    const clientInfo = { name: client, version: '1' };
    await request('hello', 'initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo });
    await request('list', 'tools/list', {});
    return {
      call: (id, params) => request(id, 'tools/call', params),
      close: () => child.stdin.end() && once(child, 'close'),
    };
  }

  remove() {
    rmSync(this.home, { recursive: true, force: true });
  }
}
