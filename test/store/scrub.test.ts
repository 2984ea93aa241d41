import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, cpSync, linkSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Appender } from '../../src/store/append.ts';
import { finishRewrites, rewriteLines } from '../../src/store/rewrite.ts';
import { writeArgsMode } from '../../src/store/settings.ts';
import { cli, filesUnder, sandbox } from '../support/sandbox.ts';
import { wrappedMock } from '../support/wrapper.ts';
import { releasedHome } from './with-secrets.ts';

const holding = (box, text) => filesUnder(box.store).filter((file) => readFileSync(file).includes(text));
const contents = (box) => filesUnder(box.store).map((file) => [file, readFileSync(file, 'latin1')]);
const privacyCheck = (box) =>
  JSON.parse(box.run(['doctor', '--json']).stdout).checks.find(({ subject }) => subject === 'privacy');
const scrub = (box) => expect(box.run(['scrub', '--yes'])).toMatchObject({ status: 0, stderr: '' });

const oldLine = (n, args_summary = { ref: 'e1', text: `madeup-${n}` }, rest = {}) =>
  JSON.stringify({
    v: 1,
    ts: new Date().toISOString(),
    server_name: 'web',
    tool_name: 'browser_type',
    args_summary,
    outcome: 'ok',
    id: `old-${n}`,
    ...rest,
  });
const writeToday = (box, text) =>
  box.write(join(box.store, 'calls', `${new Date().toISOString().slice(0, 10)}.jsonl`), text);

test('scrub leaves no secret in any file of a released store, and keeps its ids, joins and labels', () => {
  const box = releasedHome();
  box.run(['report', '--store', box.store, '--store', box.cwd]);
  box.run(['sync']);
  expect(holding(box, 'madeup-').filter((file) => file.endsWith('.db'))).toHaveLength(2);
  expect(privacyCheck(box)).toMatchObject({ status: 'note', fix: 'mcp-attrib scrub' });

  scrub(box);
  expect(holding(box, 'madeup-')).toEqual([]);
  expect(box.storeText()).toContain('/srv/api/.pgpass');
  expect(box.listed()).toEqual(box.released);
  expect(privacyCheck(box).status).toBe('ok');
  expect(box.run(['scrub']).stdout).toContain('nothing to scrub');
});

test.each(['summary', 'keys'])(
  'a store scrubbed to %s counts each call once when it is imported again',
  (mode) => {
    const box = releasedHome();
    writeArgsMode(box.store, mode);
    scrub(box);
    const copy = join(box.home, 'copy');
    cpSync(box.transcripts, copy, { recursive: true });
    expect(box.import(copy).new_calls).toBe(0);
    rmSync(box.ledger);
    expect(box.import(box.transcripts).new_calls).toBe(0);
    expect(box.listed()).toEqual(box.released);
    box.import(join(box.home, 'late.jsonl'));
    expect(box.listed()).toHaveLength(box.released.length);
    expect(holding(box, mode === 'keys' ? '/srv/api' : 'madeup-')).toEqual([]);
    expect(privacyCheck(box).status).toBe('ok');
  },
);

test('scrub changes nothing without a yes', () => {
  const box = releasedHome();
  const before = contents(box);
  expect(box.run(['scrub', '--dry-run', '--yes']).stdout).toMatch(/\d+ lines in 4 files/);
  expect(box.run(['scrub'], { input: 'n\n' }).status).toBe(0);
  expect(box.run(['scrub'], { input: '' })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--yes'),
  });
  expect(contents(box)).toEqual(before);
});

test('damaged settings do not make scrub remove every value', () => {
  const box = releasedHome();
  box.write(join(box.store, 'settings.json'), '{"args":');
  expect(box.run(['scrub', '--yes'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('settings.json'),
  });
  expect(box.storeText()).toContain('/srv/api');
  expect(privacyCheck(box).status).toBe('problem');
});

test('scrub reaches torn, joined, overlong and hand-saved lines and stray journals, and loses no call', () => {
  const box = sandbox();
  const torn = (n) => oldLine(n).slice(0, -30);
  writeToday(
    box,
    [
      `\ufeff${oldLine(1)}\r`,
      '# a comment',
      torn(2),
      torn(3) + oldLine(4),
      oldLine(5, undefined, { mine: 'x'.repeat(2 << 20) }),
      oldLine(6).replace('"ref":"e1"', '"row":9007199254740993'),
    ].join('\n'),
  );
  box.write(join(box.store, 'journals/gone.jsonl'), `${oldLine(7)}\n\n`);
  const listed = () => box.calls().map(({ id }) => id);
  const before = listed();
  expect(before).toEqual(['old-1', 'old-4', 'old-6']);
  scrub(box);
  expect(holding(box, 'madeup-')).toEqual([]);
  expect(listed()).toEqual(before);
  for (const text of ['# a comment', '9007199254740993', 'x'.repeat(2 << 20)])
    expect(holding(box, text)).not.toEqual([]);
  expect(privacyCheck(box).status).toBe('ok');
});

test("scrub masks a secret of the server's config entry", () => {
  const box = sandbox();
  box.write('.cursor/mcp.json', { mcpServers: { web: { command: 'web', env: { WEB_TOKEN: 'plumotter' } } } });
  writeToday(box, `${oldLine(1, { query: 'find plumotter' }, { tool_name: 'search' })}\n`);
  scrub(box);
  expect(box.logged()[0].args_summary).toEqual({ query: 'find [masked]' });
});

test('no call is lost that a wrapper logs while scrub runs, or is killed', async () => {
  const box = sandbox();
  const old = Array.from({ length: 4000 }, (_, n) => `${oldLine(n)}\n`);
  writeToday(box, old.join(''));
  const wrapper = await wrappedMock(box, 's', ['echo']);
  let made = 0;
  for (const killAfter of [150, 300, 450, 600, undefined]) {
    const child = spawn(process.execPath, [cli, 'scrub', '--yes'], {
      cwd: box.cwd,
      env: box.env,
      stdio: 'ignore',
    });
    if (killAfter) setTimeout(() => child.kill('SIGKILL'), killAfter);
    const closed = once(child, 'close');
    while (child.exitCode === null && child.signalCode === null)
      await wrapper.call('echo', { n: ++made, delay: 1 });
    await closed;
  }
  await wrapper.close();
  expect(new Set(box.logged().map(({ id }) => id)).size).toBe(old.length + made);
  expect(holding(box, 'madeup-')).toEqual([]);
});

const upper = (line) => line.toUpperCase();

test('a line that is appended between the draft and the rename is kept', () => {
  const file = sandbox().write('calls/day.jsonl', 'a\nb');
  const appender = new Appender();
  rewriteLines(file, (line) => {
    if (line === 'a') appender.append(file, 'c\n');
    return upper(line);
  });
  appender.append(file, 'd\n');
  appender.close();
  expect(readFileSync(file, 'utf8')).toBe('A\nB\nC\nd\n');
});

test.each([
  ['before its rename', false, 'a\nlate\n'],
  ['after its rename', true, 'A\nLATE\n'],
])('a rewrite that was killed %s is finished with no line lost or doubled', (_, renamed, expected) => {
  const box = sandbox();
  const file = box.write('calls/day.jsonl', 'a\n');
  const draft = box.write(`${file}.draft`, 'A\n');
  linkSync(file, `${file}.${statSync(file).size}.replaced`);
  appendFileSync(file, 'late\n');
  if (renamed) renameSync(draft, file);
  finishRewrites(join(box.home, 'calls'), upper);
  expect(filesUnder(join(box.home, 'calls'))).toEqual([file]);
  expect(readFileSync(file, 'utf8')).toBe(expected);
});

test('a rewrite changes every line and nothing else', () => {
  const box = sandbox();
  const line = fc.string({ unit: 'grapheme', minLength: 1 }).filter((text) => !text.includes('\n'));
  fc.assert(
    fc.property(fc.array(line, { minLength: 1 }), fc.boolean(), (lines, endsTorn) => {
      const file = box.write('day.jsonl', lines.join('\n') + (endsTorn ? '' : '\n'));
      rewriteLines(file, (text) => `<${text}>`);
      expect(readFileSync(file, 'utf8')).toBe(lines.map((text) => `<${text}>\n`).join(''));
    }),
    { seed: 1, numRuns: 30 },
  );
});
