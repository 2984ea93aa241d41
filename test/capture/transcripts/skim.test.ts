// Transcripts without an MCP call are only searched, not parsed. None of this may show in what is stored.
import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { at, claude, importing, jsonl, toolu } from './support.ts';

const listing = (sessionId, ...addedNames) => ({
  type: 'attachment',
  sessionId,
  cwd: '/work/app',
  timestamp: at(2),
  attachment: { type: 'deferred_tools_delta', addedNames },
});
const ask = (sessionId, time, content) => ({
  type: 'user',
  sessionId,
  cwd: '/work/app',
  timestamp: at(time),
  message: { role: 'user', content },
});
const withoutCalls = (sessionId) => [
  ask(sessionId, 0, 'Hello'),
  ...claude(sessionId).call(1, toolu(1), 'Read', { file_path: 'mcp_notes.md' }),
  listing(sessionId, 'mcp__github__search', 'mcp__linear__search'),
  ask(sessionId, 3, 'Now search linear'),
];
const offered = (box) => box.offers().map(({ server_name, ts }) => `${server_name} ${ts}`);

test('a server that was only ever offered is not lost', () => {
  const box = importing();
  expect(box.import(box.write('a.jsonl', jsonl(withoutCalls('s1'))))).toMatchObject({ files: 1, calls: 0 });
  expect(offered(box)).toEqual([`github ${at(0)}`, `linear ${at(0)}`]);
});

test('a file that gains its first call later still gives that call its request and its rivals', () => {
  const box = importing();
  const file = box.write('a.jsonl', jsonl(withoutCalls('s1')));
  box.import(file);
  appendFileSync(file, jsonl(claude('s1').call(4, toolu(2), 'mcp__github__search', { q: 'x' })));
  expect(JSON.parse(box.run(['calls', '--json']).stdout)).toMatchObject({
    server_name: 'github',
    prompt: { servers: ['linear'] },
    rivals: ['linear'],
  });
});

test('a second conversation in a file keeps its own start', () => {
  const box = importing();
  box.import(
    box.write('a.jsonl', jsonl([ask('s1', 0, 'Hi'), ask('s2', 1, 'Hi'), listing('s2', 'mcp__a__b')])),
  );
  expect(offered(box)).toEqual([`a ${at(1)}`]);
});

test('a damaged line that may have been the only call is still reported', () => {
  const box = importing();
  const torn = JSON.stringify(claude('s1').call(4, toolu(2), 'mcp__github__search', {})[0]).slice(0, -5);
  const file = box.write('a.jsonl', `${jsonl(withoutCalls('s1'))}${torn}\n`);
  expect(box.import(file).skipped_lines).toEqual([{ file, lines: 1, first_line: 6 }]);
});
