import { expect, test } from 'vitest';
import { findAnnotationFault } from '../../src/mcp/http/param-headers.ts';
import { until } from '../support/wrapper.ts';
import { json, scripted, stream, wrapUrl } from './servers.ts';

const field = (header, type = 'string') => ({ type, 'x-mcp-header': header });
const object = (properties) => ({ type: 'object', properties });

test.each([
  ['an empty name', object({ a: field('') })],
  ['a name with a line break', object({ a: field('A\r\nB') })],
  ['a name that is no text', object({ a: field(null) })],
  ['a number', object({ a: field('A', 'number') })],
  ['one name twice', object({ a: field('Region'), b: object({ c: field('REGION') }) })],
  ['an item of a list', object({ a: { type: 'array', items: object({ b: field('B') }) } })],
  ['one of several schemas', object({ a: { anyOf: [field('A')] } })],
  ['a definition', { $defs: { a: field('A') } }],
  ['the whole input', field('A')],
])('an annotation with %s is invalid', (_, schema) => {
  expect(findAnnotationFault(schema)).toBeDefined();
});

test('a nested annotation is valid, and an argument or a default of that name is no annotation', () => {
  const schema = object({ a: object({ b: field('B', 'integer') }), 'x-mcp-header': { default: field('') } });
  expect(findAnnotationFault(schema)).toBeUndefined();
});

test.each([
  ['JSON', json],
  ['SSE', (response, body) => stream(response).end(`data: ${body}\n\n`)],
])('a stateless list in %s loses its invalid tools and nothing else', async (_, reply) => {
  const good = '{"name":"größe","inputSchema":{"maximum":12345678901234567890,"minimum":1.0}}';
  const bad = JSON.stringify({ name: 'bad', inputSchema: object({ a: field('a b') }) });
  const list = (id, tools) => `{"id":${id},"result":{"tools":[${tools}],"ttlMs":0}}`;
  const server = await scripted(({ id, response }) => reply(response, list(id, [bad, good, bad])));
  const [stateless, older] = [wrapUrl(server.url), wrapUrl(server.url)];
  await stateless.request('tools/list', {
    _meta: { 'io.modelcontextprotocol/protocolVersion': '2026-07-28' },
  });
  await older.request('tools/list', {});
  expect([stateless.lines, older.lines]).toEqual([[list(1, [good])], [list(1, [bad, good, bad])]]);
  await until(() => stateless.stderr().includes('bad (it is no valid header name)'));
});
