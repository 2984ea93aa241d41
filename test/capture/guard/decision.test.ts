import { expect, test } from 'vitest';
import { findDecidingRule } from '../../../src/capture/guard/live-rules.ts';
import { parseRules } from '../../../src/model/parse-rules.ts';
import { argsMatcher } from '../../../src/model/rule.ts';

const rule = (server, tool = '*') => ({ id: server, tool, args: { owner: ['acme'] }, server });
const call = { server: 'home', tool: 'create_issue' };

test.each([
  ['offers the tool, in any style of name', ['createIssue'], 'work'],
  ['was started but never came up', [], 'work'],
  ['offers other tools only', ['search'], undefined],
  ['was never started', undefined, undefined],
])('a wildcard rule for a server that %s', (_, tools, meant) => {
  expect(findDecidingRule(call, [rule('work')], () => tools)?.server).toBe(meant);
});

test('a rule that names its tool holds for an unknown server, unless an earlier rule allows the call', () => {
  const named = rule('work', 'create_issue');
  expect(findDecidingRule(call, [named], () => undefined)).toBe(named);
  expect(findDecidingRule(call, [rule('home'), named], () => undefined)?.server).toBe('home');
});

test.each([
  ['staging', 'production', true],
  ['db-stg', 'db-prod', true],
  ['github', 'github2', true],
  ['db-staging', 'slack-staging', false],
  ['claude.ai Linear', 'claude.ai Gmail', false],
])('a blocking rule for %s, which only hooks see, covers %s: %s', (meant, server, covers) => {
  const blocking = { tool: '*', args: {}, server: meant, action: 'block' };
  expect(findDecidingRule({ ...call, server }, [blocking], () => undefined) === blocking).toBe(covers);
});

test('a second "rules" key does not lift the rules of the first', () => {
  expect(() => parseRules('{ "rules": [{ "protect": "db" }], "rules": [] }', 'rules.json')).toThrow(
    '"rules" twice',
  );
});

test('a rule is not widened by a big integer or by an argument named like a built-in', () => {
  const text = '{"rules": [{"args": {"channel": 9007199254740993, "prototype": true}, "server": "work"}]}';
  const matches = argsMatcher(parseRules(text, 'rules.json')[0]);
  expect(matches({ channel: 9007199254740993n, prototype: true })).toBe(true);
  expect(matches({ channel: 9007199254740992n, prototype: true })).toBe(false);
  expect(matches({ channel: 9007199254740993n })).toBe(false);
});
