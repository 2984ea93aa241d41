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

test('nothing is served or labelled without the token, or to another Host or Origin', async () => {
  const box = sandbox();
  logCalls(box.store, numbered(1));
  const { url, at } = await startDashboard(box);
  expect(url.hostname).toBe('127.0.0.1');
  for (const path of ['/', '/calls', '/call', '/stamp', '/page.js', '/label']) {
    const [method, body] = path === '/label' ? ['POST', 'label=wrong'] : ['GET'];
    const send = (query, headers = {}) =>
      statusOf(at(path, { id: 'call-0', ...query }), { method, headers }, body);
    expect(await send({ token: '' })).toBe(403);
    expect(await send({ token: '0'.repeat(32) })).toBe(403);
    expect(await send({}, { host: `other.example:${url.port}` })).toBe(403);
    for (const origin of ['https://other.example', 'http://127.0.0.1:1', 'null'])
      expect(await send({}, { origin })).toBe(403);
    expect(existsSync(join(box.store, 'labels.jsonl'))).toBe(false);
    expect(await send({}, { origin: url.origin })).toBe(body ? 303 : 200);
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
  expect(html('--with-args')).toContain('asked for 2026, got 2025');
});
