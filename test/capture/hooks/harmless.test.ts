import { spawnSync } from 'node:child_process';
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename } from 'node:path';
import { describe, expect, test } from 'vitest';
import { tryLock } from '../../../src/base/lock.ts';
import { cli, filesUnder } from '../../support/sandbox.ts';
import { CLIENTS, hooked } from './support.ts';

function expectSilence(box, client, input, more = []) {
  const { status, stdout, stderr } = box.run(['hook', '--client', client, ...more], { input });
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
  expect(stderr).not.toMatch(/^\s+at /m);
  return stderr;
}

describe.each(CLIENTS)('%s', (client) => {
  test("an unknown event and the client's own tool leave no trace", () => {
    const box = hooked(client);
    const [payload] = box.newCall().payloads.before;
    const unknown = { ...payload, hook_event_name: 'Later', phase: 'later', toolArgs: undefined };
    const own = {
      ...payload,
      tool_name: 'Bash',
      toolName: 'bash',
      tool: 'apply_patch',
      mcp_context: undefined,
    };
    box.send(unknown);
    box.send(client === 'cursor' ? { ...own, hook_event_name: 'postToolUseFailure' } : own);
    expect(box.logged()).toEqual([]);
  });

  test('fields of the wrong type let the call go', () => {
    const box = hooked(client);
    const { ok } = box.newCall().payloads;
    const names = ['hook_event_name', 'phase', 'tool_name', 'toolName', 'tool', 'servers'];
    for (const odd of [null, [[7]]]) {
      const fields = Object.keys(ok).map((key) => [key, names.includes(key) ? ok[key] : odd]);
      expect(expectSilence(box, client, JSON.stringify(Object.fromEntries(fields)))).toBe('');
    }
  });
});

test('input that is no event, and options that are unknown, let the call go', () => {
  const box = hooked('claude-code');
  for (const input of ['', '{"tool_name":', '[]', 'null', Buffer.from([0xff, 0, 1]), '['.repeat(200_000)])
    expect(expectSilence(box, 'claude-code', input)).toContain('not a JSON object');
  expect(expectSilence(box, 'nobody', '{}')).toContain('--client takes one of');
  expectSilence(box, 'claude-code', `\ufeff${JSON.stringify(box.newCall().payloads.ok)}\r\n`, ['--later']);
  expect(box.logged()).toMatchObject([{ outcome: 'ok' }]);
});

test('a huge or deeply nested call is logged on one short line', () => {
  const box = hooked('claude-code');
  box.makeCall({ args: { body: 'x'.repeat(10 << 20) }, result: 'y'.repeat(10 << 20) });
  const deep = JSON.stringify(box.newCall({ args: { tree: 'DEEP' } }).payloads.ok);
  expectSilence(box, 'claude-code', deep.replace('"DEEP"', '['.repeat(20_000) + ']'.repeat(20_000)));
  expect(box.calls()).toMatchObject([{ outcome: 'ok', result_bytes: 10 << 20 }, { outcome: 'ok' }]);
  expect(Math.max(...box.logged().map((line) => JSON.stringify(line).length))).toBeLessThan(4096);
});

test("another client that reads Claude Code's settings gets no answer and logs nothing", () => {
  const box = hooked('claude-code');
  box.write('.mcp-attrib/rules.json', { rules: [{ protect: 'notes', action: 'block' }] });
  const { mcp_server, ...payload } = box.newCall().payloads.before[0];
  for (const own of [{ cursor_version: '2.4.0' }, { timestamp: '2027-01-01T00:00:00Z' }])
    expect(box.send({ ...payload, ...own })).toBeUndefined();
  expect(box.logged()).toEqual([]);
  expect(box.send(payload).hookSpecificOutput.permissionDecision).toBe('deny');
});

test.skipIf(!existsSync('/dev/full'))('a full store lets a call go, and a rule still holds', () => {
  const box = hooked('claude-code');
  box.write('.mcp-attrib/rules.json', { rules: [{ protect: 'prod', action: 'block' }] });
  box.write('.mcp-attrib/private', 'not a folder');
  const refused = box.run(['hook', '--client', 'claude-code'], {
    input: JSON.stringify(box.newCall({ server: 'prod' }).payloads.before[0]),
  });
  expect([refused.status, JSON.parse(refused.stdout).hookSpecificOutput.permissionDecision]).toEqual([
    0,
    'deny',
  ]);

  const full = hooked('claude-code');
  mkdirSync(`${full.store}/calls`, { recursive: true });
  symlinkSync('/dev/full', `${full.store}/calls/${new Date().toISOString().slice(0, 10)}.jsonl`);
  expect(expectSilence(full, 'claude-code', JSON.stringify(full.newCall().payloads.ok))).toContain(
    'cannot log',
  );
});

test('a store that is a file lets the call go', () => {
  const box = hooked('codex');
  box.write('.mcp-attrib', 'not a folder');
  expect(expectSilence(box, 'codex', JSON.stringify(box.newCall().payloads.ok))).toContain('cannot log');
});

test('a locked store holds no hook up, since it loads no SQLite', () => {
  const box = hooked('claude-code');
  const release = tryLock(`${box.store}/private/import/lock`);
  const spy = box.write('spy.cjs', 'process.dlopen = () => process.exit(9);');
  box.makeCall({}, { env: { NODE_OPTIONS: `--require ${JSON.stringify(spy)}` } });
  release();
  expect(box.logged().map(({ outcome }) => outcome)).toEqual(['unanswered', 'ok']);
  expect(box.run(['calls'], { env: { NODE_OPTIONS: `--require ${JSON.stringify(spy)}` } }).status).toBe(9);
});

test("damage to the hook's own files or to a config loses no call", () => {
  const box = hooked('claude-code');
  box.write('.claude.json', '{ "mcpServers": ');
  box.makeCall();
  for (const file of filesUnder(`${box.store}/private/hooks`)) {
    const bytes = readFileSync(file);
    writeFileSync(file, bytes.fill(7, bytes.length >> 1));
  }
  box.makeCall();
  expect(box.calls().map(({ outcome }) => outcome)).toEqual(['ok', 'ok']);
});

test.skipIf(!process.getuid)('compiled code that others could have written is replaced, not run', () => {
  const box = hooked('claude-code');
  const call = box.newCall();
  call.end();
  const [file] = filesUnder(`${box.store}/private/hooks/compiled`);
  const isReplacedAfter = (change) => {
    change();
    const before = statSync(file).ino;
    call.end();
    return statSync(file).ino !== before;
  };
  const replaceWithLink = () => {
    renameSync(file, `${box.home}/moved`);
    symlinkSync(`${box.home}/moved`, file);
  };
  expect([() => {}, () => chmodSync(file, 0o666), replaceWithLink].map(isReplacedAfter)).toEqual([
    false,
    true,
    true,
  ]);
});

test('a package that is half removed, as during an upgrade, lets the call go', () => {
  const box = hooked('claude-code');
  const copy = `${box.home}/half/${basename(cli)}`;
  cpSync(cli, copy);
  const { status, stdout } = spawnSync(process.execPath, [copy, 'hook', '--client', 'claude-code'], {
    env: box.env,
    cwd: box.cwd,
    input: '{}',
    encoding: 'utf8',
  });
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
});
