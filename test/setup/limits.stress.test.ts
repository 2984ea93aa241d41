// Each stated limit of a list of tools, with real processes under a cap on memory and time.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { json, scripted, stream } from '../mcp/servers.ts';
import { sandbox } from '../support/sandbox.ts';
import { scanned, start, withConfig } from './support.ts';

const CAP = '--max-old-space-size=256';

/** Each gives the result of the nth `tools/list` as text. They run in a server of their own too. */
const PAGES = {
  many: (count) => JSON.stringify({ tools: Array.from({ length: count }, (_, n) => ({ name: `t${n}` })) }),
  long: (mib, n) =>
    `{"tools":[{"name":"t${n}","description":"${'x'.repeat(mib << 20)}"}],"nextCursor":"${n}"}`,
  deep: (depth) => `{"tools":[{"name":"t","inputSchema":${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}}]}`,
  wide: (count) => `{"tools":[{"inputSchema":{"enum":[${'[],'.repeat(count)}1]},"name":"t"}]}`,
  bigint: () => '{"tools":[{"name":"t","inputSchema":{"maximum":9223372036854775807}}]}',
  none: () => '{}',
};

const overStdio = async (page, size) => ({
  command: process.execPath,
  args: [
    '-e',
    `let n = 0;
    require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
      const { id, method } = JSON.parse(line);
      const result = method === 'tools/list' ? (${page})(${size}, n++) : '{"capabilities":{"tools":{}}}';
      if (id) console.log('{"jsonrpc":"2.0","id":' + id + ',"result":' + result + '}');
    });`,
  ],
  env: { NODE_OPTIONS: '' },
});

const overHttp = (send) => async (page, size) => {
  let n = 0;
  const { url } = await scripted(
    ({ method, id, response }) =>
      method === 'tools/list' && send(response, `{"jsonrpc":"2.0","id":"${id}","result":${page(size, n++)}}`),
  );
  return { url };
};

async function scanCapped(server) {
  const box = withConfig({ server });
  box.env.NODE_OPTIONS = CAP;
  return scanned(await start(box, ['scan', '--json', '--config', box.file]).done);
}

describe.each([
  ['stdio', overStdio],
  ['HTTP', overHttp(json)],
  ['an event stream', overHttp((response, body) => stream(response).end(`data: ${body}\n\n`))],
])('a list over %s', (_, serve) => {
  test.each([
    ['many', 50_000, 50_000],
    ['bigint', 0, 1],
  ])('is read whole: %s', async (kind, size, tools) => {
    expect(await scanCapped(await serve(PAGES[kind], size))).toMatchObject({
      status: 0,
      servers: [{ tools }],
    });
  });

  test.each([
    ['many', 50_001, 'more than 50,000 tools'],
    ['long', 65, 'over 64 MiB'],
    ['long', 4, 'over 64 MiB'],
    ['deep', 1_000_000, 'deeper than 100 levels'],
    ['wide', 1_200_000, 'more than 500,000 values'],
    ['none', 0, 'holds no list'],
  ])('is refused, and not taken for a shorter one: %s, %d', async (kind, size, reason) => {
    expect(await scanCapped(await serve(PAGES[kind], size))).toMatchObject({
      status: 2,
      servers: [{ tools: null, error: expect.stringContaining(reason) }],
    });
  });
});

describe('a catalog file', () => {
  const line = (server, tools = [{ name: server }]) => `${JSON.stringify({ server, tools })}\n`;
  const lines = (count, make) => Array.from({ length: count }, (_, n) => make(`s${n}`)).join('');
  function scanCatalog(text) {
    const box = sandbox();
    box.write(join(box.cwd, 'tools.jsonl'), text);
    const args = ['scan', '--json', '--client', 'flat', '--catalog', 'tools.jsonl'];
    return scanned(box.run(args, { env: { NODE_OPTIONS: CAP }, timeout: 60_000 }));
  }

  test.each([
    ['over 64 MiB', () => line('a').padEnd((64 << 20) + 1)],
    ['deeper than 100 levels', () => `{"server":"a","tools":${'['.repeat(30 << 20)}${']'.repeat(30 << 20)}}`],
    ['more than 10,000 servers', () => lines(10_001, line)],
    ['lists no server', () => '\n'],
    ['tools.jsonl:1 starts a JSON array', () => `[${line('a')}]`],
    ['a value of several lines', () => JSON.stringify({ server: 'a', tools: [] }, null, 2)],
    ['Markdown code fence', () => `\`\`\`json\n${line('a')}\`\`\``],
    ['tools.jsonl:2 is not valid JSON', () => line('a') + line('b').slice(0, 20)],
  ])('is refused with "%s"', (message, make) => {
    expect(scanCatalog(make())).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  });

  test('of 10,000 servers and 64 MiB, with a comment, is read whole', () => {
    const text = `# saved\n${lines(10_000, (name) => line(name, [{ name, description: 'x'.repeat(6600) }]))}`;
    const { status, servers } = scanCatalog(text.padEnd(64 << 20));
    expect([status, servers.length]).toEqual([0, 10_000]);
  });

  test('with two servers that share 49,999 names gets a finding for each', () => {
    const shared = JSON.parse(PAGES.many(49_999)).tools;
    const { status, findings } = scanCatalog(lines(2, (name) => line(name, [{ name }, ...shared])));
    expect([status, findings.length]).toEqual([1, 49_999]);
  });
});
