import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { findRecentRivals } from '../../src/analysis/signs/recent-rivals.ts';
import { findRequestWords } from '../../src/analysis/signs/request-words.ts';
import { findSign } from '../../src/analysis/signs/signs.ts';
import { findResources } from '../../src/model/resources.ts';
import { isSameTool } from '../../src/model/same-tool.ts';

/** The servers on which a call would have a sign against it, after these requests. */
function objectedTo(requests, servers, { isWrite = true, args = {}, names = {} } = {}) {
  const notes = new Map(Object.entries(names).map(([server, list]) => [server, { names: list }]));
  const request = findRequestWords([requests].flat(), servers, notes);
  return servers.filter((server) => {
    const rivals = servers.filter((other) => other !== server);
    const call = { server, rivals, args, resources: [], isWrite, request, notes, talliesOf: () => [] };
    return findSign(call)?.verdict === 'suspect';
  });
}

const DBS = ['db-stg', 'db-prod'];
const ACCOUNTS = ['github', 'github-work'];

describe('the request', () => {
  test.each([
    ['Delete the test users on staging', DBS, ['db-prod']],
    ['delete both users on staging', DBS, ['db-prod']],
    ['restart PROD', DBS, ['db-stg']],
    ['in the live database', DBS, ['db-stg']],
    ['Apaga isso em produção', DBS, ['db-stg']],
    ['dbStagingで削除して', ['dbStaging', 'dbProd'], ['dbProd']],
    ['run it, but not on prod', DBS, ['db-prod']],
    ['Not prod!', DBS, ['db-prod']],
    ['clean up, and don’t touch production', DBS, ['db-prod']],
    ['use staging rather than prod', DBS, ['db-prod']],
    ['leave prod alone', DBS, ['db-prod']],
    ['leave live alone', DBS, ['db-prod']],
    ['put the banner on the real site', ['cms', 'cms-preview'], ['cms-preview']],
    ['turn off staging', DBS, ['db-prod']],
    ['not db-prod', [...DBS, 'warehouse'], ['db-prod']],
    ['scale it on prod-eu', ['prod-eu', 'prod-us', 'stg'], ['prod-us', 'stg']],
    ['scale it on prod', ['prod-eu', 'prod-us', 'stg'], ['stg']],
    ['seed it in dev', ['db', 'db-prod'], ['db-prod']],
    ['file it from my work account', ACCOUNTS, ['github']],
    ['file it on my personal account', ACCOUNTS, ['github-work']],
    ['open a Linear ticket', ['claude_ai_Linear', 'jira'], ['jira']],
    ['I want it on staging', DBS, ['db-prod']],
    ['how many users do we have in prod', DBS, ['db-stg']],
    ['delete the old rows from staging', DBS, ['db-prod']],
    ['slet den i produktion', DBS, ['db-stg']],
    ['save it on server b', ['server-a', 'server-b'], ['server-a']],
  ])('"%s" among %j is against %j', (text, servers, expected) => {
    expect(objectedTo(text, servers)).toEqual(expected);
  });

  test.each([
    ['file it on GitHub', ACCOUNTS],
    ['the login does not work, file it', ACCOUNTS],
    ['write a note', ['server-a', 'server-b']],
    ['delete the test users', ['db-test', 'db-prod']],
    ['copy the rows from prod to staging', DBS],
    ['get the zip off nas and into the archive', ['nas', 'vault']],
    ['add the index on both', DBS],
    ['it works on staging, ship it', DBS],
    ['make it match staging', DBS],
    ['staging is down, silence the alert', DBS],
    ['staging signed off, release it', DBS],
    ['drop that table, its an old prod dump', DBS],
    ['undo it and tell me you didnt touch prod', DBS],
    ['the column is not on prod yet', DBS],
    ['rerun the deploy-to-prod job', DBS],
    ['seed it with the rows from prod', DBS],
    ['forward that to my work address', ACCOUNTS],
    ['tell Kim I am stuck at work', ACCOUNTS],
    ['add a note saying deploy to prod', DBS],
    ['file a ticket about the github outage', ['github', 'linear']],
    ['this broke in prod last week. add a check', DBS],
    ['staging looks good, ship it', DBS],
    ['add the column, prod comes later', DBS],
    ["this shouldn't go to prod", DBS],
    ['nicht auf prod, bitte', DBS],
    ['load /dumps/prod/users.sql and https://staging.example.com/x', DBS],
    ['add a row that says "do not use on prod"', DBS],
  ])('"%s" is against none of %j', (text, servers) => {
    expect(objectedTo(text, servers)).toEqual([]);
  });

  test.each([
    "don't delete anything on prod",
    'which tables are in staging but not in prod',
    'copy the plan to staging',
    'make staging match prod',
    'apply the same migration to staging',
    'load that row into staging',
  ])('"%s" is against a write on prod, and not against a read', (text) => {
    expect(objectedTo(text, DBS)).toEqual(['db-prod']);
    expect(objectedTo(text, DBS, { isWrite: false })).toEqual([]);
  });

  test('a word that the call only writes about names no server', () => {
    const args = { title: 'Login fails on staging' };
    expect(objectedTo('report that login fails on staging', DBS, { args })).toEqual([]);
  });

  test.each([
    [['drop it on staging', 'Yes, go ahead'], ['db-prod']],
    [['drop it on staging', 'ok', 'do it'], ['db-prod']],
    [['drop it on staging', 'yes, but on prod'], ['db-stg']],
    [['drop it on staging', 'ok, now add an index'], []],
    [['drop it on staging', 'add an index', 'yes'], []],
  ])('only an assent carries the request before it: %j', (requests, expected) => {
    expect(objectedTo(requests, DBS)).toEqual(expected);
  });

  test.each([
    ['post it in the choir', ['slack']],
    ['tell the old firm', ['slack-2']],
    ['本番に送って', ['slack']],
    ['the old one was firm', []],
  ])('the user’s other names count, each as a whole: "%s"', (text, expected) => {
    const names = { slack: ['old firm'], 'slack-2': ['choir', '本番'] };
    expect(objectedTo(text, ['slack', 'slack-2'], { names })).toEqual(expected);
  });

  test.each([
    ['add the row', 'suspect'],
    ['add the row in the database', 'suspect'],
    ['add the row in the acme database', undefined],
    ['add the row in Kim’s', undefined],
    ['try it on a dummy user first', undefined],
  ])('a habit gives way to a rehearsal, and to a place whose name is not known: "%s"', (text, expected) => {
    const notes = new Map();
    const request = findRequestWords([text], DBS, notes);
    const talliesOf = () => [{ server: 'db-prod', calls: 5, stated: 0 }];
    const call = {
      server: 'db-stg',
      rivals: ['db-prod'],
      args: {},
      resources: ['table users'],
      isWrite: true,
    };
    expect(findSign({ ...call, request, notes, talliesOf })?.verdict).toBe(expected);
  });

  test('no other word of a request is kept', () => {
    const pieces = fc.oneof(
      fc.string(),
      fc.constantFrom('on', 'not', 'stg', 'db-prod', 'constructor', 'hunter2'),
    );
    const property = fc.property(fc.array(pieces), (words) => {
      const kept = Object.keys(findRequestWords([words.join(' ')], DBS, new Map()).words);
      expect(['db', 'staging', 'production', 'development', 'test']).toEqual(expect.arrayContaining(kept));
    });
    fc.assert(property);
  });
});

test.each([
  ['github', 'create_issue', 'gateway', 'github__create_issue', true],
  ['github', 'create_issue', 'gateway', 'work-github___create_issue', true],
  ['github', 'create_issue', 'gateway', 'github_create_issue', true],
  ['linear', 'create_issue', 'hub', 'jira.create_issue', true],
  ['notion', 'search', 'claude_ai_Notion', 'notion-search', true],
  ['slack-work', 'send_message', 'plugin_slack_slack', 'slack_send_message', true],
  ['brave', 'brave_search', 'slack', 'slack_search', false],
  ['files', 'search', 'docs', 'semantic_search', false],
  ['github', 'issue', 'linear', 'create_issue', false],
  ['mail', 'mail.list', 'hub', 'files.list', false],
])('%s/%s and %s/%s are the same tool: %s', (a, toolA, b, toolB, expected) => {
  const pair = [
    { server: a, tool: toolA },
    { server: b, tool: toolB },
  ];
  expect([isSameTool(...pair), isSameTool(...pair.toReversed())]).toEqual([expected, expected]);
});

test('the guard takes no server of another client or project for a rival', () => {
  const tools = ['run_sql'];
  const servers = [
    { name: 'stg', client: 'codex', tools },
    { name: 'other-client', client: 'gemini', tools },
    { name: 'other-project', client: 'codex', project: '/b', tools },
    { name: 'other-tools', client: 'codex', tools: ['search'] },
  ];
  const call = { server: 'prod', tool: 'run_sql', client: 'codex', project: '/a' };
  expect(findRecentRivals(servers, call)).toEqual(['stg']);
});

test.each([
  [{ issueIdOrKey: 'ENG-12' }, ['project eng']],
  [{ id: '550e8400-e29b' }, []],
  [{ to: ['Kim@example.com', 'nobody'] }, ['recipient kim@example.com']],
  [{ namespace: 'ci', name: 'runner' }, ['namespace ci']],
])('%j names %j', (args, expected) => {
  expect(findResources(args)).toEqual(expected);
});
