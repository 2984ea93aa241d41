import { cpSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readIndex } from '../../../src/index/read.ts';
import { queryJudgeSummary } from '../../../src/reports/judge-summary.ts';
import { filesUnder } from '../../support/sandbox.ts';
import { askedIn, judgedUser } from './support.ts';

const TOKEN = `ghp_${'a1B2c3D4e5'.repeat(4).slice(0, 36)}`;
const flags = (why = 'The user wanted a rehearsal.') => ({
  answer: { verdict: 'wrong', meant: 'db-staging', why },
});
const verdicts = (user, ...args) => user.calls(...args).map(({ verdict }) => verdict);

function userWith(...steps) {
  const user = judgedUser();
  user.converse(steps);
  user.import();
  return user;
}

test('an answer makes a call suspect, is shown as a model’s, outlives the index and is no review', () => {
  const user = userWith('rehearse it', ['db-prod']);
  expect(user.judge(flags()).stdout).toContain('1 wrong');
  rmSync(join(user.store, 'attrib.db'));
  const [call] = user.calls();
  expect(call).toMatchObject({ verdict: 'suspect', meant_server: 'db-staging' });
  expect(user.run(['explain', call.id]).stdout.replace(/\s+/g, ' ')).toMatch(
    /A model .* wanted a rehearsal.*\(judge\)/,
  );
  expect(user.report().wrong_server.estimate).toBeNull();
  expect(statSync(filesUnder(join(user.store, 'judgements'))[0]).mode & 0o777).toBe(0o600);
});

test('an answer clears a sign without making the call right, and an unsure one clears nothing', () => {
  const user = userWith('do it on db-staging', ['db-prod']);
  user.judge({ answer: { verdict: 'unsure' } });
  user.converse(['do it on db-staging', ['db-prod']]);
  user.import();
  expect(verdicts(user)).toEqual(['suspect', 'suspect']);
  user.judge();
  expect(verdicts(user)).toEqual(['suspect', 'undecided']);
  expect(user.calls()[1].evidence[0]).toMatchObject({ kind: 'judge', verdict: 'right' });
  expect(user.report().wrong_server.likely_right).toBe(1);
  expect(user.run(['explain', user.calls()[1].id]).stdout).toContain('likely went to the right server');
});

test('a label and a rule outrank an answer, and labels are compared with it', async () => {
  const user = userWith('go', ['db-prod'], ['db-prod'], ['db-prod', { table: 'orders' }], ['db-prod']);
  const ids = user.calls().map(({ id }) => id);
  user.judge({ output: JSON.stringify({ calls: ids.slice(0, 3).map((id) => ({ id, verdict: 'wrong' })) }) });
  user.run(['label', ids[0], 'right']);
  user.run(['label', ids[1], 'wrong']);
  user.write('.mcp-attrib/rules.json', {
    rules: [{ tool: 'run', args: { table: 'orders' }, server: 'db-prod' }],
  });
  expect(verdicts(user)).toEqual(['right', 'wrong', 'right', 'undecided']);
  const stores = { dirs: [user.store], home: user.store, indexFile: join(user.store, 'attrib.db') };
  const summary = await readIndex(stores, (index) => queryJudgeSummary(index, {}));
  expect(summary).toEqual({ contested: 4, judged: 3, right: 0, wrong: 3, unsure: 0, compared: 2, agreed: 1 });
});

test('a reason is masked and cut, and neither a secret in it nor one in the command is stored', () => {
  const user = userWith('go', ['db-prod']);
  user.script(flags(`It used ${TOKEN}.\n${'And so on. '.repeat(500)}`));
  user.run(['judge', '--command', `API_KEY=swordfish ${user.command}`, '--yes']);
  user.calls();
  const [{ why, by }] = user.logged('judgements');
  expect([by, why.slice(0, 16)]).toEqual(['model', 'It used [masked]']);
  expect(why.length).toBeLessThan(320);
  expect(user.storeText()).not.toMatch(new RegExp(`${TOKEN}|swordfish`));
  expect(user.run(['scrub', '--dry-run']).stdout).toContain('nothing to scrub');
});

test('under --args keys no reason is stored, and scrub removes those that were', () => {
  const user = userWith('go', ['db-prod']);
  user.judge(flags('It names the zebras.'));
  user.write('.mcp-attrib/settings.json', { args: 'keys' });
  user.converse(['go', ['db-prod']]);
  user.import();
  user.judge(flags('It names the giraffes.'));
  expect(user.storeText()).toContain('zebras');
  expect(user.storeText()).not.toContain('giraffes');
  user.run(['scrub', '--yes']);
  expect(verdicts(user)).toEqual(['suspect', 'suspect']);
  expect(user.storeText()).not.toContain('zebras');
});

test('prune removes an answer with its call, and keeps the others', () => {
  const user = judgedUser();
  user.converse(['old', ['db-prod']], { daysAgo: 20 });
  user.converse(['new', ['db-prod']]);
  user.import();
  user.judge(flags());
  user.run(['prune', '--older-than', '10d', '--yes']);
  expect(verdicts(user)).toEqual(['suspect']);
  expect(user.logged('judgements').map(({ id }) => id)).toEqual([user.calls()[0].id]);
});

test('a teammate’s answers count, and the rest go to the reader’s store without a look at this machine’s transcripts', () => {
  const mate = userWith('a private request', ['db-prod'], ['db-staging']);
  mate.judge(flags(), '--server', 'db-prod');
  const reader = judgedUser();
  const copy = join(reader.home, 'team');
  for (const folder of ['imported', 'sessions', 'catalogs', 'judgements'])
    cpSync(join(mate.store, folder), join(copy, folder), { recursive: true });
  const files = filesUnder(copy);
  const { prompts } = reader.judge({ answer: { verdict: 'wrong' } }, '--store', copy);
  expect(prompts.map(askedIn)).toEqual([[mate.calls()[1].id]]);
  expect(prompts[0]).not.toContain('a private request');
  expect(verdicts(reader, '--store', copy)).toEqual(['suspect', 'suspect']);
  expect([filesUnder(copy), reader.logged('judgements').length]).toEqual([files, 1]);
});
