// The signs as a user meets them: from a transcript, through the command line.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { importing } from '../capture/transcripts/support.ts';
import { brief } from './support.ts';

/** A Claude Code conversation in which the client listed `tools`. Each step is added to its transcript at once. */
function conversation(tools) {
  const box = importing();
  const file = box.write('.claude/projects/-work-app/s.jsonl', '');
  let count = 0;
  const add = (type, fields) => {
    const timestamp = new Date(Date.now() - 600_000 + ++count * 1000).toISOString();
    const record = { type, uuid: `u${count}`, sessionId: 's', cwd: '/work/app', timestamp, ...fields };
    appendFileSync(file, `${JSON.stringify(record)}\n`);
  };
  const say = (role, content) => add(role, { message: { role, content } });
  const addedNames = tools.map((name) => `mcp__${name}`);
  add('attachment', { attachment: { type: 'deferred_tools_delta', addedNames } });
  const call = (name, content = 'done', is_error = false) => {
    const id = `toolu_01${`${count}`.padStart(22, 'Q')}`;
    say('assistant', [{ type: 'tool_use', id, name: `mcp__${name}`, input: { n: count } }]);
    say('user', [{ type: 'tool_result', tool_use_id: id, content, is_error }]);
  };
  return { box, ask: (text) => say('user', text), call, verdicts: () => box.calls().map(brief) };
}

test('an assent that arrives after an import still carries the request, whose text is not stored', () => {
  const { box, ask, call, verdicts } = conversation(['db-stg__delete_rows', 'db-prod__delete_rows']);
  ask('Delete the aardvark users on staging');
  ask('yes');
  box.import();
  ask('go ahead');
  call('db-prod__delete_rows');
  expect(verdicts()).toEqual(['suspect prompt → db-stg']);
  expect(box.run(['explain', box.calls()[0].id]).stdout).toContain('asks for staging, which means db-stg');
  expect(box.storeText()).not.toContain('aardvark');
});

test('another name applies to calls that were imported before it was given, until it is cleared', () => {
  const { box, ask, call, verdicts } = conversation(['slack__post', 'slack-2__post']);
  ask('Tell the choir that I am late');
  call('slack__post');
  box.import();
  expect(verdicts()).toEqual(['undecided']);
  expect(box.run(['describe', 'slak-2', '--name', 'choir']).stderr).toContain('Did you mean slack-2?');
  box.run(['describe', 'slack-2', '--name', 'choir', '--purpose', 'Singing']);
  expect(verdicts()).toEqual(['suspect prompt → slack-2']);
  expect(JSON.parse(box.run(['describe', '--json']).stdout)).toEqual([
    { server_name: 'slack-2', names: ['choir'], purpose: 'Singing' },
  ]);
  expect(box.run(['describe', 'slack', '--name', 'Choir']).stderr).toContain('also means slack-2');
  box.run(['describe', 'slack', '--clear']);
  box.run(['describe', 'slack-2', '--clear']);
  expect(verdicts()).toEqual(['undecided']);
});

test('servers.json keeps its comments, and a slip in it is named', () => {
  const box = importing();
  const file = box.write(
    join(box.store, 'servers.json'),
    '\uFEFF{\r\n  // Mine\r\n  "a": { "names": ["x"], },\r\n}',
  );
  expect(box.run(['describe', 'b', '--name', 'y', '--force']).status).toBe(0);
  expect(box.storeText()).toContain('// Mine');
  box.write(file, '{ "a": { "name": "x" } }');
  expect(box.run(['report'])).toMatchObject({ status: 2, stderr: expect.stringContaining('servers.json') });
});

test('a call with no rival is wrong once it is labelled so, and uncontested when that is taken back', () => {
  const { box, call, verdicts } = conversation(['notes__add_note']);
  call('notes__add_note');
  box.import();
  const [{ id }] = box.calls();
  box.run(['label', id, 'wrong']);
  expect(verdicts()).toEqual(['wrong label']);
  box.run(['label', id, 'none']);
  expect(verdicts()).toEqual(['uncontested']);
});

test('a tool behind a gateway is a rival', () => {
  const { box, ask, call, verdicts } = conversation(['hub__jira__create_issue', 'linear__create_issue']);
  ask('File it in Linear');
  call('hub__jira__create_issue');
  box.import();
  expect(verdicts()).toEqual(['suspect prompt → linear']);
});

test('a call to a server that is not there names the one that has the tool, unless the user asked for it', () => {
  const { box, ask, call, verdicts } = conversation(['plugin_docs_docs__lookup']);
  const refuse = (name) => call(name, `Error: No such tool available: mcp__${name}`, true);
  ask('Look it up');
  refuse('manuals__lookup');
  refuse('manuals__translate');
  ask('Look it up in manuals');
  refuse('manuals__lookup');
  box.import();
  expect(verdicts()).toEqual(['suspect absent_server → plugin_docs_docs', 'uncontested', 'undecided prompt']);
});
