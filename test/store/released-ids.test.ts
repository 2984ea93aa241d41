import { appendFileSync, cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { advanceHorizon } from '../../src/store/horizon.ts';
import { at, importing, jsonl } from '../capture/transcripts/support.ts';
import { releasedHome } from './with-secrets.ts';

const CURSOR = '0f8fad5b-d9cb-469f-a165-70867728950e.jsonl';

function copyOf(box) {
  const copy = join(box.home, 'copy');
  cpSync(box.transcripts, copy, { recursive: true });
  return copy;
}

test('a released store keeps its ids, joins and labels when it is opened and imported again', () => {
  const box = releasedHome();
  expect(box.released.filter(({ origin }) => origin === 'both')).toHaveLength(10);
  expect(box.released.filter(({ isLabelled }) => isLabelled)).toHaveLength(20);
  expect(box.listed()).toEqual(box.released);
  expect(box.import(box.transcripts)).toMatchObject({ calls: 73, new_calls: 0 });
  expect(box.listed()).toEqual(box.released);

  const lines = box.logged('imported').length;
  rmSync(box.ledger);
  expect(box.import(box.transcripts).new_calls).toBe(0);
  expect(box.logged('imported')).toHaveLength(lines);
});

test.each([
  ['beside the originals', () => {}],
  ['once the originals are gone', (box) => rmSync(box.transcripts, { recursive: true })],
  ['once the ledger is gone', (box) => rmSync(box.ledger)],
])("a released store's transcripts count once when copies are imported %s", (_, change) => {
  const box = releasedHome();
  const copy = copyOf(box);
  change(box);
  expect(box.import(copy)).toMatchObject({ calls: 73, new_calls: 0 });
  expect(box.listed()).toEqual(box.released);
});

test('a transcript that grew since the release adds its new call, even a repeat, to the same conversation', () => {
  const box = releasedHome();
  const grown = ['untimed.jsonl', 'codex-exec.jsonl', CURSOR];
  for (const file of grown.map((name) => join(box.transcripts, name)))
    appendFileSync(file, `${readFileSync(file, 'utf8').trim().split('\n').at(-1)}\n`);
  const listed = box.listed();
  const added = listed.filter((call) => !box.released.some(({ id }) => id === call.id));
  expect(listed.filter((call) => !added.includes(call))).toEqual(box.released);
  expect(added).toHaveLength(grown.length);
  for (const { session } of added) expect(box.released.map((call) => call.session)).toContain(session);
});

test('a new conversation that opens like a released one is not taken for it', () => {
  const box = releasedHome();
  const file = join(box.transcripts, 'chat-a.json');
  const other = box.write(
    'other.json',
    readFileSync(file, 'utf8').replace('Find the notes', 'Find the plan'),
  );
  rmSync(file);
  expect(box.import(other).new_calls).toBe(5);
});

test('released wire lines join a transcript that is imported today, however each was masked', () => {
  const box = releasedHome();
  expect(box.import(join(box.home, 'late.jsonl')).new_calls).toBe(9);
  const listed = box.listed();
  expect(listed.map(({ id }) => id)).toEqual(box.released.map(({ id }) => id));
  expect(listed.filter(({ origin }) => origin === 'both')).toHaveLength(19);
});

test('calls without a time that the release pruned do not come back', () => {
  const box = releasedHome();
  advanceHorizon(box.store, '2026-12-31T00:00:00.000Z');
  rmSync(join(box.store, 'imported/2026-12-30.jsonl'));
  expect(box.import(...['untimed.jsonl', CURSOR].map((name) => join(box.transcripts, name)))).toMatchObject({
    new_calls: 0,
    pruned: 18,
  });
});

const login = (password, rest) => ({
  server_name: 'app',
  tool_name: 'login',
  arguments: { password },
  ...rest,
});

test('an id holds no unkeyed hash of an argument, and a call with a time has the same id in every store', () => {
  const idsOf = (...calls) => {
    const box = importing();
    for (const [n, call] of calls.entries()) box.import(box.write(`${n}.jsonl`, jsonl([call])));
    return box.imported().map(({ id }) => id);
  };
  const timed = { ts: at(0), session: 's' };
  const [first, second] = idsOf(login('one', timed), login('two', timed));
  expect(second).toBeDefined();
  expect(idsOf(login('three', timed))).toEqual([first]);
  expect(idsOf(login('one'))).not.toEqual(idsOf(login('one')));
});

test('calls keep their ids when the hash key is lost', () => {
  const box = importing();
  const file = box.write('a.jsonl', jsonl([login('one'), login('two'), login('one', { ts: at(0) })]));
  box.import(file);
  const before = box.imported().map(({ id, session }) => [id, session]);
  rmSync(join(box.store, 'private/key'));
  expect(box.import(file)).toMatchObject({ calls: 3, new_calls: 0 });
  expect(box.imported().map(({ id, session }) => [id, session])).toEqual(before);
});

test('reading a transcript again unasked does not unmask a secret that is no longer known', () => {
  const box = importing();
  const config = box.write('project/.mcp.json', {
    mcpServers: { app: { command: 'app', env: { APP_TOKEN: 'plumotter' } } },
  });
  const search = (query) => ({ server_name: 'app', tool_name: 'search', arguments: { query } });
  box.import(box.write('a.jsonl', jsonl([search('find plumotter')])));
  for (const file of [config, join(box.store, 'private/import/ledger.db')]) rmSync(file);
  box.write('a.jsonl', jsonl([search('find plumotter'), search('find more')]));
  expect(box.calls()).toHaveLength(2);
  expect(box.storeText()).not.toContain('plumotter');
});
