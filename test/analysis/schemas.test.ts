import { describe, expect, test } from 'vitest';
import { failed, Log, tool } from './support.ts';

const issue = { owner: 'acme', repo: 'api', title: 'Crash' };
const onGithub = tool('create_issue', { 'owner!': 'string', 'repo!': 'string', 'title!': 'string' });
const onLinear = tool('create_issue', { 'teamId!': 'string', 'title!': 'string' });

/** The verdict of one call to a server that has `own`, beside a rival that has `theirs`. */
function verdictOf(own, theirs, args, how) {
  const log = new Log();
  log.server('rival', [theirs]);
  return log.verdict(log.server('own', [own]).call(theirs.name, args, how));
}

describe('not_offered', () => {
  test.each([
    ['an error', failed(), 'wrong not_offered → rival'],
    ['an unflagged error', { text: 'Unknown tool: create_issue' }, 'wrong not_offered → rival'],
    ['no answer', { outcome: 'unanswered' }, 'wrong not_offered → rival'],
    ['a success, which shows that the list was incomplete', {}, 'undecided'],
    ['a call that the user declined', { outcome: 'rejected' }, 'undecided'],
  ])('%s', async (_, how, expected) => {
    expect(await verdictOf(tool('send'), onGithub, issue, how)).toBe(expected);
  });

  test.each([
    ['no arguments', tool('create_issue'), {}],
    ['a rival that accepts anything', tool('create_issue'), issue],
    ['a key that the rival does not declare', onGithub, { ...issue, teamId: 'ENG' }],
    ['arguments that break the rival too', onGithub, { title: 'Crash' }],
  ])('is not drawn from %s', async (_, theirs, args) => {
    expect(await verdictOf(tool('send'), theirs, args, failed())).toBe('undecided');
  });
});

describe('fits_rival', () => {
  test('is wrong after a failure, and only suspect after a success', async () => {
    expect(await verdictOf(onLinear, onGithub, issue, failed())).toBe('wrong fits_rival → rival');
    expect(await verdictOf(onLinear, onGithub, issue)).toBe('suspect fits_rival → rival');
  });

  test('finds a rival that spells the name otherwise', async () => {
    const log = new Log();
    log.server('github', [{ ...onGithub, name: 'createIssue' }]);
    const id = log.server('linear', [onLinear]).call('create_issue', issue, failed());
    expect(await log.verdict(id)).toBe('wrong fits_rival → github');
  });

  const find = (schema, more) => tool('find', { q: schema }, more);
  test.each([
    ['an enum', find({ enum: ['a'] }), 'wrong fits_rival → rival'],
    [
      'a reference',
      find({ $ref: '#/$defs/n' }, { $defs: { n: { type: 'number' } } }),
      'wrong fits_rival → rival',
    ],
    [
      'the 2020 dialect',
      tool(
        'find',
        {},
        { $schema: 'https://json-schema.org/draft/2020-12/schema', unevaluatedProperties: false },
      ),
      'wrong fits_rival → rival',
    ],
    ['a schema that accepts it', find({ minLength: 1 }), 'undecided'],
    ['a schema that is itself invalid', find({ type: 'text' }), 'undecided'],
    ['a pattern that would take years to fail', find({ pattern: '^(a+)+(?=b)' }), 'undecided'],
  ])('against %s', async (_, own, expected) => {
    expect(await verdictOf(own, find('string'), { q: `${'a'.repeat(60)}!` }, failed())).toBe(expected);
  });

  test.each([
    ['masked', 'password', 123456, { type: 'number' }, {}],
    ['cut text', 'body', 'word '.repeat(100), { minLength: 400 }, {}],
    ['a cut list', 'ids', Array(50).fill(1), { items: { type: 'number' } }, {}],
    ['left out by --args keys', 'limit', 5, { type: 'number' }, { keysOnly: true }],
  ])('never rests on a value that was %s', async (_, key, value, schema, how) => {
    const [own, theirs] = [tool('find', { [key]: schema }), tool('find', { [key]: {} })];
    expect(await verdictOf(own, theirs, { [key]: value }, { ...failed(), ...how })).toBe('undecided');
  });

  test('still sees a missing key when no values are kept', async () => {
    const how = { ...failed(), keysOnly: true };
    expect(await verdictOf(onLinear, onGithub, issue, how)).toBe('wrong fits_rival → rival');
  });

  test('uses the catalog that was in force at the time', async () => {
    const log = new Log();
    log.server('github', [onGithub]);
    const linear = log.server('linear', [onGithub]);
    const before = linear.call('create_issue', issue, failed());
    linear.relist([onLinear]);
    const after = linear.call('create_issue', issue, failed());
    expect([await log.verdict(before), await log.verdict(after)]).toEqual([
      'undecided',
      'wrong fits_rival → github',
    ]);
  });
});

test.each([
  ['in another window', { host: 'other' }],
  ["from another project's config", { source_project: '/work/other' }],
  ['whose tool the client hides', { hidden: ['create_issue'] }],
])('a server %s is no rival', async (_, fields) => {
  const log = new Log();
  log.server('github', [onGithub], fields);
  const id = log
    .server('linear', [onLinear], { source_project: '/work/app' })
    .call('create_issue', issue, failed());
  expect(await log.verdict(id)).toBe('uncontested');
});
