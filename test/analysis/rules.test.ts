import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { UserError } from '../../src/base/errors.ts';
import { matchesGlob } from '../../src/base/glob.ts';
import { describeArgs } from '../../src/model/args.ts';
import { parseRules } from '../../src/model/parse-rules.ts';
import { argsMatcher, matchesSummary } from '../../src/model/rule.ts';
import { sandbox } from '../support/sandbox.ts';
import { wrappedMock } from '../support/wrapper.ts';
import { brief, empty, Log } from './support.ts';

const acme = { args: { owner: 'acme' }, server: 'work' };
const parse = (rules) => parseRules(JSON.stringify({ rules }), 'rules.json');
const long = 'word '.repeat(100);

function twins(fields) {
  const log = new Log();
  return [log, ...log.servers(['home', 'work'], ['create_issue'], fields)];
}

describe('on past calls', () => {
  test('a rule judges both twins, and taking it away takes the verdicts back', async () => {
    const [log, home, work] = twins();
    for (const server of [home, work]) server.call('create_issue', { owner: 'ACME' });
    home.call('create_issue', { owner: 'kim' });
    const verdicts = async () => (await log.calls()).map(brief);
    expect(await verdicts()).toEqual(['undecided', 'undecided', 'undecided']);
    log.rules(acme);
    expect(await verdicts()).toEqual(['wrong rule → work', 'right rule', 'undecided']);
    expect((await log.report()).wrong_server).toMatchObject({ rate_low: 1 / 3, rate_high: 2 / 3 });
    log.rules();
    expect(await verdicts()).toEqual(['undecided', 'undecided', 'undecided']);
  });

  test('a label outranks a rule, which outranks the rest, where wrong outranks suspect', async () => {
    const [log, home] = twins({ client: 'flat' });
    const id = home.call('create_issue', { owner: 'kim' }, { ...empty, outcome: 'error' });
    log.said('work', 'create_issue', { owner: 'kim' }, { client: 'flat', outcome: 'error' });
    expect(await log.verdict(id)).toBe('wrong misdelivered shadowed → work');
    log.rules({ args: { owner: 'kim' }, server: 'home' });
    expect(await log.verdict(id)).toBe('right rule misdelivered shadowed');
    log.box.run(['label', id, 'wrong']);
    expect(await log.verdict(id)).toBe('wrong label rule misdelivered shadowed → work');
  });

  const anyBody = { args: { body: '*' }, server: 'work' };
  const secretBody = (server) => ({ args: { body: '*secret*' }, server });
  test.each([
    [
      'a path into an argument',
      [{ args: { 'repo.owner': 'ac*' }, server: 'work' }],
      { repo: { owner: 'acme' } },
      'wrong',
    ],
    [
      'an accent that is spelt apart',
      [{ args: { path: 'café*' }, server: 'work' }],
      { path: 'cafe\u0301/a' },
      'wrong',
    ],
    ['any item of a list', [{ args: { ids: [7, 9] }, server: 'work' }], { ids: [1, 9] }, 'wrong'],
    ['the first of two rules', [{ ...acme, server: 'home' }, acme], { owner: 'acme' }, 'right'],
    ['another tool', [{ ...acme, tool: 'list_*' }], { owner: 'acme' }, 'undecided'],
    [
      'a wildcard whose server lacks the tool',
      [{ ...acme, server: 'slack' }],
      { owner: 'acme' },
      'undecided',
    ],
    ['a cut value', [anyBody], { body: long }, 'undecided'],
    ['a masked value', [{ args: { token: '*' }, server: 'work' }], { token: 'abc123' }, 'undecided'],
    [
      'a rule behind one that might hold',
      [secretBody('home'), acme],
      { owner: 'acme', body: long },
      'undecided',
    ],
    [
      'a rule behind one that would agree',
      [secretBody('work'), acme],
      { owner: 'acme', body: long },
      'wrong',
    ],
  ])('%s', async (_, rules, args, verdict) => {
    const [log, home] = twins();
    log.rules(...rules);
    home.call('create_issue', args);
    expect(await log.calls()).toMatchObject([{ verdict }]);
  });

  test('a summary never answers otherwise than the full arguments', () => {
    const text = fc.constantFrom('a', 'ab', `${long}b`, 'ghp_0123456789abcdefghijklmnopqrstuvwxyz');
    const key = fc.constantFrom('x', 'token');
    const value = fc.oneof(text, fc.array(text, { maxLength: 30, size: 'max' }), fc.dictionary(key, text));
    const pattern = fc.dictionary(
      fc.constantFrom('x', 'token', 'x.x', 'x.token'),
      fc.constantFrom('a', '*b', 'ghp*', '*]'),
    );
    const mode = fc.constantFrom('summary', 'keys');
    fc.assert(
      fc.property(fc.dictionary(key, value), pattern, mode, (args, patterns, kept) => {
        const [rule] = parse([{ tool: 'any', args: patterns, server: 'work' }]);
        const { args_summary } = describeArgs(args, { hash: String, secrets: [], args: kept }).fields;
        expect([argsMatcher(rule)(args), undefined]).toContain(matchesSummary(rule, args_summary));
      }),
    );
  });
});

describe('at capture', () => {
  async function wrapTwins(...flags) {
    const box = sandbox();
    box.write(join(box.store, 'rules.json'), { rules: [{ args: { body: '*ACME-*' }, server: 'work' }] });
    const words = ['--client', 'claude-code', '--group', 'window', ...flags];
    return [
      box,
      ...(await Promise.all(['home', 'work'].map((name) => wrappedMock(box, name, ['post'], words)))),
    ];
  }

  test.each(['summary', 'keys'])('a rule sees what --args %s leaves out, and stops nothing', async (kept) => {
    const [box, home, work] = await wrapTwins('--args', kept);
    await home.call('post', { body: `${long} ACME-41` });
    await home.call('post', { body: long });
    await Promise.all([home.close(), work.close()]);
    expect(box.calls().map((call) => `${call.outcome} ${brief(call)}`)).toEqual([
      'ok wrong rule → work',
      'ok undecided',
    ]);
    expect(box.storeText()).not.toContain('ACME-41');
  });

  test('--on-collision block stops a call that breaks a rule, and tells the model where to go', async () => {
    const [box, home, work] = await wrapTwins('--on-collision', 'block');
    const { result } = await home.call('post', { body: 'ACME-41' });
    expect(result).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('belongs on work') }],
    });
    await work.call('post', { body: 'ACME-41' });
    await Promise.all([home.close(), work.close()]);
    expect(box.calls().map((call) => `${call.outcome} ${brief(call)}`)).toEqual([
      'blocked wrong rule → work',
      'ok right rule',
    ]);
  });
});

describe('the file', () => {
  test('reads the same with a BOM, CRLF, comments and trailing commas', async () => {
    const [log, home] = twins();
    const text =
      '\uFEFF// Work\r\n{ "rules": [\r\n{ "args": { "url": "https://a/*,]", }, /* x */ "server": "work" },\r\n], }';
    log.box.write(join(log.box.store, 'rules.json'), text);
    expect(await log.verdict(home.call('create_issue', { url: 'https://a/b,]' }))).toBe('wrong rule → work');
  });

  test.each(
    [
      ['{\n"rules": [\n{ "server" "work" }] }', 'not valid JSON at line 3'],
      ['{ "rules": [{ "server": work }] }', 'not valid JSON at line 1'],
      ['['.repeat(100_000), 'nested too deeply'],
      [{ rules: [{ tool: 'x', sever: 'work' }] }, 'unknown key "sever"'],
      [{ rules: [{ args: { constructor: {} }, server: 'work' }] }, '"constructor" of rule 1 must be text'],
      ['[]', 'no "rules" list'],
      [{ rules: [acme, { tool: 'x' }] }, 'rule 2 needs a "server"'],
      [{ rules: [{ ...acme, tools: 'x' }] }, 'unknown key "tools"'],
      [{ rules: [{ server: 'work' }] }, 'needs a "tool" or "args"'],
      [{ rules: [{ args: { repo: { owner: 'acme' } }, server: 'work' }] }, '"repo" of rule 1 must be text'],
      [{ rules: Array(1001).fill(acme) }, 'more than 1000 rules'],
      [' '.repeat(2 ** 20 + 1), 'over 1 MiB'],
      [Buffer.from(JSON.stringify({ rules: [{ ...acme, server: 'café' }] }), 'latin1'), 'not UTF-8'],
    ].map(([content, cause]) => ({ content, cause })),
  )('is refused with: $cause', ({ content, cause }) => {
    const box = sandbox();
    const file = box.write(join(box.store, 'rules.json'), content);
    const { status, stderr } = box.run(['report']);
    expect(status).toBe(2);
    for (const part of [cause, file]) expect(stderr.replace(/\s+/g, ' ')).toContain(part);
  });

  test('any text gives rules or a clear error', () => {
    const document = fc.jsonValue().map((rule) => JSON.stringify({ rules: [rule] }));
    fc.assert(
      fc.property(fc.oneof(fc.string(), document), (text) => {
        try {
          expect(parseRules(text, 'rules.json')).toBeInstanceOf(Array);
        } catch (error) {
          expect(error).toBeInstanceOf(UserError);
        }
      }),
    );
  });

  test('a pattern matches as the like regular expression does', () => {
    const textOf = (...letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 6 });
    fc.assert(
      fc.property(textOf('a', 'b', '*'), textOf('a', 'b'), (pattern, text) => {
        expect(matchesGlob(pattern, text)).toBe(new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(text));
      }),
    );
  });
});
