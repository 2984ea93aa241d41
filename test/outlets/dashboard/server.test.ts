import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sandbox } from '../../support/sandbox.ts';
import { logCalls, logReferenceWeek, numbered, startDashboard } from './support.ts';

const get = async (url) => (await fetch(url)).text();
const unescaped = (href) => href.replaceAll('&amp;', '&');
const listedIds = (page) =>
  [...page.matchAll(/<li><a href="(\/call\?[^"]+)"/g)].map(([, href]) =>
    new URLSearchParams(unescaped(href).slice(6)).get('id'),
  );
const linkNamed = (page, text) => unescaped(new RegExp(`href="([^"]+)">[^<]*${text}`).exec(page)?.[1] ?? '');

async function statusOf(url, options = {}, body = undefined) {
  const [response] = await once(request(url, options).end(body), 'response');
  response.resume();
  return response.statusCode;
}

test('nothing is served or saved without the token, or to another Host or Origin', async () => {
  const box = sandbox();
  // The call, its server and its conversation have one name, so that every page finds it by the same id.
  logCalls(box.store, [
    { id: 'call-0', server_name: 'call-0', conversation_id: 'call-0', tool_name: 'delete' },
  ]);
  const { url, at } = await startDashboard(box);
  expect(url.hostname).toBe('127.0.0.1');
  const rule = `action=ask&rule=${JSON.stringify({ protect: 'call-0' })}`;
  for (const [path, body, file = 'labels.jsonl'] of [
    ...['/', '/servers', '/conversations', '/conversation', '/calls', '/call', '/stamp', '/page.js'].map(
      (path) => [path],
    ),
    ['/label', 'label=wrong'],
    ['/rule', rule, 'rules.json'],
  ]) {
    const method = body ? 'POST' : 'GET';
    const send = (query, headers = {}) =>
      statusOf(at(path, { id: 'call-0', ...query }), { method, headers }, body);
    expect(await send({ token: '' })).toBe(403);
    expect(await send({ token: '0'.repeat(32) })).toBe(403);
    expect(await send({}, { host: `other.example:${url.port}` })).toBe(403);
    for (const origin of ['https://other.example', 'http://127.0.0.1:1', 'null'])
      expect(await send({}, { origin })).toBe(403);
    expect(existsSync(join(box.store, file))).toBe(false);
    expect(await send({}, { origin: url.origin })).toBe(body ? 303 : 200);
    expect(existsSync(join(box.store, file))).toBe(Boolean(body));
  }
  expect((await fetch(url)).headers.get('content-security-policy')).toMatch(
    /^default-src 'none'(?!.*unsafe)/,
  );
  expect((await startDashboard(box)).url.searchParams.get('token')).not.toBe(url.searchParams.get('token'));
});

test('bad input gets its cause and no stack trace', async () => {
  const box = sandbox();
  logCalls(box.store, numbered(1));
  const { url, at } = await startDashboard(box);
  const post = (body) => ({ method: 'POST', body });
  for (const [path, query, options, status, cause] of [
    ['/', { since: 'soon' }, {}, 400, 'is not a time'],
    ['/calls', { verdict: 'odd' }, {}, 400, 'Choose from wrong'],
    ['/calls', { only: 'constructor' }, {}, 400, 'Choose from failed'],
    ['/calls', { anomaly: 'lop' }, {}, 400, 'Choose from owner_changed'],
    ['/calls', { q: 'a '.repeat(101) }, {}, 400, 'at most 200'],
    ['/servers', { id: 'ntoes' }, {}, 400, 'Did you mean notes?'],
    ['/conversation', { id: 'gone' }, {}, 400, 'No conversation has the id'],
    ['/conversation', {}, {}, 400, 'No conversation has the id'],
    ['/rule', { id: 'call-0' }, post('action=ask&rule={"protect":"notes"}'), 400, 'Nothing was saved'],
    ['/call', { id: 'gone' }, {}, 400, 'No call has the id'],
    ['/label', { id: 'call-0' }, post('label=maybe'), 400, 'right, wrong or none'],
    ['/label', { id: 'call-0' }, post('label=wrong&meant=notes'), 400, 'did go to notes'],
    ['/label', { id: 'call-0' }, post(`label=wrong&insist=yes&meant=${'a'.repeat(201)}`), 400, 'at most 200'],
    ['/label', { id: 'call-0' }, post(`label=wrong&meant=${'a'.repeat(20_000)}`), 413, '16 KiB'],
  ]) {
    const response = await fetch(at(path, query), options);
    expect([response.status, await response.text()]).toEqual([status, expect.stringContaining(cause)]);
  }
  expect(box.run(['dashboard', '--port', url.port])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('in use'),
  });
  expect(box.run(['dashboard', '--port', '70000']).status).toBe(2);
});

test('paging neither skips nor repeats calls of one millisecond while new ones arrive', async () => {
  const box = sandbox();
  logCalls(box.store, numbered(170));
  const { url, at } = await startDashboard(box);
  const pages = [await get(at('/calls'))];
  logCalls(box.store, [{ id: 'new' }]);
  while (linkNamed(pages.at(-1), 'Older'))
    pages.push(await get(url.origin + linkNamed(pages.at(-1), 'Older')));
  expect(pages.flatMap(listedIds)).toEqual(
    numbered(170)
      .map(({ id }) => id)
      .reverse(),
  );
  expect(listedIds(await get(url.origin + linkNamed(pages[3], 'Newer')))).toEqual(listedIds(pages[2]));
});

test('a long conversation and a long list of them are paged with nothing skipped', async () => {
  const box = sandbox();
  const ts = (n) => new Date(Date.parse('2026-03-02T10:00Z') + Math.floor(n / 7) * 1000).toISOString();
  const calls = numbered(770, (n) => ({ ts: ts(n), conversation_id: n < 650 ? 'long' : `short-${n}` }));
  logCalls(box.store, calls);
  const { url, at } = await startDashboard(box);
  async function follow(start, onward) {
    const pages = [await get(start)];
    while (linkNamed(pages.at(-1), onward))
      pages.push(await get(url.origin + linkNamed(pages.at(-1), onward)));
    return pages;
  }
  const story = await follow(at('/conversation', { id: 'lo' }), 'Later');
  expect([story.length, story.flatMap(listedIds)]).toEqual([3, calls.slice(0, 650).map(({ id }) => id)]);
  const list = await follow(at('/conversations'), 'Older');
  const ids = (page) => page.match(/(?<=\/conversation\?id=)[\w-]+/g);
  expect([list.flatMap(ids).length, new Set(list.flatMap(ids)).size]).toEqual([121, 121]);
  expect(ids(await get(url.origin + linkNamed(list[2], 'Newer')))).toEqual(ids(list[1]));
});

test('the search takes wildcards and quotes as text, and ignores the names of fields', async () => {
  const box = sandbox();
  const word = fc.string({ unit: fc.constantFrom(...`%_\\'é日<&*?[]^`), minLength: 1, maxLength: 3 });
  const texts = [...new Set(fc.sample(word, 25)), 'say "Hello" there'];
  logCalls(
    box.store,
    texts.map((text, n) => ({ id: `call-${n}`, args_summary: { text } })),
  );
  const { at } = await startDashboard(box);
  const found = async (q) =>
    listedIds(await get(at('/calls', { q })))
      .map((id) => texts[id.slice(5)])
      .reverse();
  // A lone backslash also finds the one that the log puts before a quote.
  for (const q of texts.filter((text) => text !== '\\'))
    expect(await found(q), q).toEqual(texts.filter((text) => text.includes(q)));
  expect(await found('THERE "hello"')).toEqual(['say "Hello" there']);
  expect(await found('outcome')).toEqual([]);
});

test('a deleted index and oddly typed fields do not stop the pages', async () => {
  const box = sandbox();
  const odd = {
    duration_ms: 'long',
    session: {},
    client: [1],
    project: 7,
    error_head: { a: 1 },
    exposed_name: [],
  };
  logCalls(box.store, [{ id: 'odd', ...odd, args_summary: { a: { isEscaped: true } } }]);
  const { at } = await startDashboard(box);
  rmSync(join(box.store, 'attrib.db'));
  for (const path of ['/', '/calls', '/call']) expect(await statusOf(at(path, { id: 'odd' }))).toBe(200);
});

test('the HTML report holds no argument, error text or prompt without --with-args', async () => {
  const box = sandbox();
  box.run(['import', box.write('transcript.json', await logReferenceWeek(box))]);
  logCalls(
    box.store,
    numbered(5, () => ({ outcome: 'error', error_head: 'no such account', session: 'one' })),
  );
  const html = (...flags) => box.run(['report', '--format', 'html', ...flags]).stdout;
  const mailed = html();
  expect(mailed).toMatch(/seems to ignore an argument.*failed five or more times/s);
  expect(mailed).not.toMatch(/asyncpg|asked for 2026|no such account|acme|~\/notes/);
  expect(mailed).toMatch(/A request that named github.*create_issue.*likely meant for github/s);
  const withArgs = html('--with-args');
  expect(withArgs).toContain('asked for 2026, got 2025');
  expect(withArgs).not.toContain('as an issue on GitHub');
});
