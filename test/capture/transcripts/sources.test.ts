import { appendFileSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { refreshImports } from '../../../src/capture/transcripts/refresh.ts';
import { filesUnder } from '../../support/sandbox.ts';
import { claude, importing, jsonl, manyCalls, SEARCH, toolu } from './support.ts';

test('a store that cannot be written fails the import, and a later refresh makes up for it', async () => {
  const box = importing();
  const obstacle = box.write('.mcp-attrib/sessions', 'a file where a folder belongs');
  expect(box.run(['import', box.write('a.jsonl', manyCalls(3))]).status).toBe(2);
  rmSync(obstacle);
  await refreshImports(box.store);
  expect(box.logged('imported')).toHaveLength(3);
});

test('a slip in editing sources.json is told, and loses no source', () => {
  const box = importing();
  const file = box.write('a.jsonl', manyCalls(1));
  box.import(file);
  const list = join(box.store, 'private/import/sources.json');
  const text = readFileSync(list, 'utf8');
  for (const slip of [text.replace('"path"', 'path'), text.replace('"path"', '"pat"')]) {
    box.write(list, slip);
    expect(box.run(['report'])).toMatchObject({ status: 0, stderr: expect.stringContaining(list) });
    expect(box.run(['import', file])).toMatchObject({ status: 2, stderr: expect.stringContaining(list) });
    expect(readFileSync(list, 'utf8')).toBe(slip);
  }
  box.write(list, `\ufeff${text.replaceAll('\n', '\r\n')}`);
  box.write(file, manyCalls(2));
  expect(box.calls()).toHaveLength(2);
});

test('a refresh reads on from its cursor, and with nothing new writes nothing', async () => {
  const box = importing();
  const file = box.write('a.jsonl', manyCalls(100));
  box.import(file);
  const stamps = () => filesUnder(box.store).map((name) => statSync(name).mtimeMs);
  const before = stamps();
  await refreshImports(box.store);
  expect(stamps()).toEqual(before);
  // A change in the middle would show as a new call if it were read again.
  box.write(file, manyCalls(100).replaceAll(toolu(50), toolu(50).replace('A', 'B')));
  appendFileSync(file, jsonl(claude().call(5000, toolu(100), SEARCH)));
  await refreshImports(box.store);
  expect(box.logged('imported')).toHaveLength(101);
});
