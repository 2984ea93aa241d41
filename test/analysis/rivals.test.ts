import { expect, test } from 'vitest';
import { addRivals, findContest } from '../../src/analysis/rivals.ts';
import { MAX_TIME } from '../../src/base/times.ts';

const at = (minute) => `2026-03-02T09:${minute}:00.000Z`;
const tools = (...names) => names.map((name) => ({ name }));

function connection(name, names, { server, ...fields } = {}) {
  const since = fields.since ?? at(10);
  const versions = [{ ts: since, server: { name, tools: tools(...names), complete: true, ...server } }];
  const client = 'claude-code';
  return {
    server_name: name,
    key: name,
    host: 'window',
    client,
    since,
    until: MAX_TIME,
    versions,
    ...fields,
  };
}

const rivalsOf = (own, others, minute = 30) =>
  findContest({ ts: at(minute), tool_name: 'search' }, own, others).rivals;
const names = (rivals) => rivals.map(({ name }) => name);
const docs = connection('docs', ['search']);

test('a server is no rival outside its own time, client or project', () => {
  const own = connection('docs', ['search'], { source_project: '/app' });
  const others = [
    connection('ended', ['search'], { until: at(30) }),
    connection('later', ['search'], { since: at(31) }),
    connection('other-window', ['search'], { host: 'other' }),
    connection('other-project', ['search'], { source_project: '/site' }),
    connection('docs', ['search']),
    connection('wiki', ['search'], { since: at(30) }),
  ];
  expect(names(rivalsOf(own, others))).toEqual(['wiki']);
});

test('a tool that the client hides, or that was listed only later, makes no rival', () => {
  const hiding = connection('hiding', [], { server: { hidden: tools('search') } });
  const growing = connection('growing', ['sign_in']);
  growing.versions.push({ ts: at(40), server: { name: 'growing', tools: tools('search') } });
  expect(rivalsOf(docs, [hiding, growing], 39)).toEqual([]);
  expect(names(rivalsOf(docs, [hiding, growing], 40))).toEqual(['growing']);
});

test('rivals collide only where the client gives their tools one name', () => {
  const flat = { ...docs, client: 'flat' };
  const wiki = connection('wiki', ['search']);
  const prefixed = connection('mail', ['search', 'send'], { server: { prefix: 'mail_' } });
  expect(rivalsOf(docs, [wiki])).toMatchObject([{ collides: false, twin: true }]);
  expect(rivalsOf(flat, [wiki, prefixed])).toMatchObject([
    { name: 'wiki', collides: true },
    { name: 'mail', collides: false, twin: false },
  ]);
});

test('a call made after the clock stepped back keeps the rivals of its connection', () => {
  const gone = connection('gone', ['search'], { since: at('01'), until: at('08') });
  expect(names(rivalsOf(docs, [connection('wiki', ['search']), gone], '05'))).toEqual(['wiki']);
});

test('a named rival is added once, and never is the called server', () => {
  const [wiki, mail] = ['wiki', 'mail'].map((name) => ({ name, key: name, collides: true, twin: false }));
  const named = ['docs', 'wiki', 'web', undefined];
  expect(addRivals('docs', [wiki], { clientSide: [wiki, mail], named })).toMatchObject([
    { name: 'wiki', collides: true },
    { name: 'mail', collides: false },
    { name: 'web' },
  ]);
});
