import { expect, test } from 'vitest';
import { findCollisions } from '../../../src/capture/library/index.ts';

test.each([
  ['names', { a: ['x', 'y'], b: ['x'] }],
  ['tools and a page', { a: [{ name: 'x' }], b: { tools: [{ name: 'x' }] } }],
  [
    "the AI SDK's sets of tools",
    {
      a: { x: { inputSchema: {} }, tools: { execute() {} } },
      b: Object.assign(Object.create(null), { x: { execute() {} } }),
      none: {},
    },
  ],
  [
    'a Map',
    new Map([
      ['a', ['x']],
      ['b', ['x']],
    ]),
  ],
  [
    'a list',
    [
      { name: 'a', tools: ['x'] },
      { name: 'b', listTools: async () => [{ name: 'x' }] },
    ],
  ],
])('servers may be given as %s', async (_, servers) => {
  expect(await findCollisions(servers)).toEqual([{ name: 'x', servers: ['a', 'b'], tools: ['x'] }]);
});

test('names are compared as the client sees them', async () => {
  expect(await findCollisions({ a: ['x'], b: ['x'] }, { client: 'claude-code' })).toEqual([]);
  expect(await findCollisions({ 'my.db': ['x'], my_db: ['x'] }, { client: 'claude-code' })).toMatchObject([
    { name: 'mcp__my_db__x' },
  ]);
});

test('two tools of one server that the client makes equal collide', async () => {
  expect(await findCollisions({ a: ['get.page', 'get_page'] }, { client: 'claude-code' })).toEqual([
    { name: 'mcp__a__get_page', servers: ['a'], tools: ['get.page', 'get_page'] },
  ]);
});

test.each([
  [
    'two servers of one name',
    [
      { name: 'a', tools: ['x'] },
      { name: 'a', tools: ['x'] },
    ],
    /two servers are named a/,
  ],
  ['servers without names', [['x'], ['x']], /needs a name/],
  ['a promise that was not awaited', { a: Promise.resolve(['x']) }, /tools of a: give a connected client/],
  ['a tool without a name', { a: [{ title: 'x' }] }, /tools of a/],
  ['a list that never ends', { a: { listTools: async () => ({ tools: [], nextCursor: '' }) } }, /never ends/],
  ['a list that fails', { a: { listTools: () => Promise.reject(new Error('down')) } }, /tools of a: down/],
])('%s cannot pass the check', (_, servers, message) =>
  expect(findCollisions(servers)).rejects.toThrow(message),
);
