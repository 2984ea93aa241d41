import { spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { Framer } from '../../../src/mcp/framing.ts';
import { cli, sandbox } from '../../support/sandbox.ts';
import { mock, startWrapper, until } from '../../support/wrapper.ts';

const sha = (bytes) => createHash('sha256').update(bytes).digest('hex');
const piece = fc.oneof(
  fc.uint8Array({ maxLength: 20 }).map((bytes) => Buffer.from(bytes)),
  fc
    .constantFrom(
      '\n',
      '\r\n',
      'ñ漢🙂',
      '[',
      '{"id":1,"method":"tools/list"}\n',
      '{"id":2,"method":"tools/call","params":{"name":"x"}}\n',
      '{"id":2,"result":null}\n',
      '[null,1]\n',
    )
    .map((text) => Buffer.from(text)),
);
const chunks = fc.array(
  fc.array(piece, { minLength: 1, maxLength: 3 }).map((pieces) => Buffer.concat(pieces)),
  { maxLength: 30 },
);

test('any bytes in any chunking, in any mix of orders, come out as they went in and are read once', () => {
  const orders = fc.array(fc.constantFrom('forward first', 'read first', 'hold'), { minLength: 1 });
  fc.assert(
    fc.property(chunks, orders, fc.constantFrom(16, 1e6), (input, order, limit) => {
      const out = [];
      let readBytes = 0;
      let asked = 0;
      const direction = {
        order: () => order[asked++ % order.length],
        forward: (bytes) => out.push(bytes),
        read: (line) => {
          readBytes += line.bytes ?? line.length;
        },
        decide: (line) => {
          direction.read(line);
          out.push(line);
        },
      };
      const framer = new Framer(direction, limit);
      for (const chunk of input) framer.push(chunk);
      framer.endLine();
      expect(Buffer.concat(out).toString('hex')).toBe(Buffer.concat(input).toString('hex'));
      expect(readBytes).toBe(Buffer.concat(input).length);
    }),
  );
});

/** Sends the chunks through the wrapper to `cat`, so that they cross it in both directions. */
async function throughCat(box, input, flags = [], nodeFlags = []) {
  const child = spawn(process.execPath, [...nodeFlags, cli, 'wrap', '--name', 'cat', ...flags, '--', 'cat'], {
    cwd: box.cwd,
    env: box.env,
  });
  const [out, err] = [child.stdout.toArray(), child.stderr.toArray()];
  const closed = once(child, 'close');
  for (const chunk of input) await new Promise((resolve) => child.stdin.write(chunk, resolve));
  child.stdin.end();
  expect([await closed, `${await err}`]).toEqual([[0, null], '']);
  return Buffer.concat(await out);
}

test('any bytes cross a real wrapper unchanged, also one that may block', async () => {
  const box = sandbox();
  const flags = fc.constantFrom([], ['--on-collision', 'block']);
  await fc.assert(
    fc.asyncProperty(chunks, flags, async (input, chosen) => {
      expect((await throughCat(box, input, chosen)).toString('hex')).toBe(
        Buffer.concat(input).toString('hex'),
      );
    }),
    { numRuns: 12 },
  );
});

test.each([[[]], [['--prefix', 'p_']]])('a line that comes by itself keeps every byte: %j', async (flags) => {
  const box = sandbox();
  const child = spawn(process.execPath, [cli, 'wrap', '--name', 'cat', ...flags, '--', 'cat'], {
    cwd: box.cwd,
    env: box.env,
  });
  onTestFinished(() => child.kill('SIGKILL'));
  let echoed = Buffer.alloc(0);
  child.stdout.on('data', (chunk) => {
    echoed = Buffer.concat([echoed, chunk]);
  });
  const odd = ['efbbbf', 'efbfbd', 'eda080', 'c080', 'f09f99', 'ff', '00', '0d', 'e280a8'];
  const part = fc.oneof(piece, fc.constantFrom(...odd.map((hex) => Buffer.from(hex, 'hex'))));
  await fc.assert(
    fc.asyncProperty(fc.array(part, { maxLength: 3 }), async (parts) => {
      const line = Buffer.concat([...parts, Buffer.from('\n')]);
      echoed = Buffer.alloc(0);
      child.stdin.write(line);
      while (echoed.length < line.length) await once(child.stdout, 'data');
      expect(echoed.toString('hex')).toBe(line.toString('hex'));
    }),
    { numRuns: 500 },
  );
  child.stdin.end();
  await once(child, 'close');
});

const callWith = (name, args) =>
  `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"${name}","arguments":{"a":${args}}}}\n`;

test.each([
  ['a 50 MB line', () => `"${'x'.repeat(50e6)}"`],
  ['50 MB of nesting', () => '['.repeat(25e6) + ']'.repeat(25e6)],
  ['ten million values', () => `[${'{},'.repeat(10e6)}1]`],
  ['a line too long to read', () => `"${'x'.repeat(140e6)}"`],
])('%s arrives unchanged and is logged, under a memory cap', async (_, args) => {
  const box = sandbox();
  const input = Buffer.from(callWith('big', args()));
  expect(sha(await throughCat(box, [input], [], ['--max-old-space-size=512']))).toBe(sha(input));
  expect(box.logged()).toMatchObject([{ tool_name: 'big' }]);
  expect(JSON.stringify(box.logged()).length).toBeLessThan(4096);
});

test.each([
  ['a pipe', 'cat "$0" | "$@" | cat'],
  ['a file', '"$@" < "$0"'],
])('a client that is %s, and no socket, is relayed and logged too', (_, script) => {
  const box = sandbox();
  const call = (id) => `{"id":${id},"method":"tools/call","params":{"name":"echo","arguments":{}}}\n`;
  const calls = Array.from({ length: 3000 }, (_, id) => call(id)).join('');
  const words = [box.write('calls', calls), process.execPath, cli, 'wrap', '--name', 's', '--', 'cat'];
  expect(spawnSync('sh', ['-c', script, ...words], { cwd: box.cwd, env: box.env }).stdout.toString()).toBe(
    calls,
  );
  expect(box.logged()).toHaveLength(3000);
});

test('a last line with no newline arrives, and is logged', async () => {
  const box = sandbox();
  const input = callWith('last', '12345678901234567890').trim();
  expect(`${await throughCat(box, [input])}`).toBe(input);
  expect(box.storeText()).toContain('"args_summary":{"a":12345678901234567890}');
});

test('characters split between chunks are not corrupted (B5)', async () => {
  const box = sandbox();
  const reply = '{"jsonrpc":"2.0","id":1,"error":{"code":-1,"message":"ñ漢🙂"}}';
  const script = `process.stdin.once('data', async () => {
    for (const byte of Buffer.from('${reply}\\n')) { process.stdout.write(Buffer.of(byte)); await new Promise((r) => setTimeout(r, 1)); }
  })`;
  const wrapper = startWrapper(box, ['--name', 's', '--', process.execPath, '-e', script]);
  await wrapper.call('t');
  await wrapper.close();
  expect(wrapper.lines).toEqual([reply]);
  expect(box.logged()).toMatchObject([{ outcome: 'error', error_head: 'ñ漢🙂', error_code: -1 }]);
});

test('a 20 MB result and a small one reach a slow reader whole and in order (B6)', async () => {
  const box = sandbox();
  const wrapper = startWrapper(box, ['--name', 's', '--', ...mock()]);
  wrapper.child.stdout.on('data', () => {
    wrapper.child.stdout.pause();
    setTimeout(() => wrapper.child.stdout.resume(), 2);
  });
  const replies = [wrapper.call('echo', { bytes: 20e6 }), wrapper.call('echo', { text: 'small' })];
  await wrapper.close();
  expect((await Promise.all(replies)).map(({ result }) => result.content[0].text.length)).toEqual([20e6, 5]);
  expect(box.logged().map(({ result_bytes }) => result_bytes)).toEqual([20e6, 5]);
});

test('a client that stops reading holds the server back, and can still end the wrapper', async () => {
  const box = sandbox();
  const progress = box.write('progress', '0');
  const script = `const fs = require('fs'); const line = 'x'.repeat(65535) + '\\n';
    for (let n = 1; ; n++) { fs.writeSync(1, line); fs.writeFileSync(${JSON.stringify(progress)}, '' + n); }`;
  const child = spawn(process.execPath, [cli, 'wrap', '--name', 's', '--', process.execPath, '-e', script], {
    cwd: box.cwd,
    env: box.env,
  });
  const written = () => Number(readFileSync(progress, 'utf8'));
  await until(() => written() > 2);
  // However slowly the client reads, the server gets only a few buffers ahead of it.
  for (let read = 0; read < 100; read++) {
    await until(() => child.stdout.read(65536) !== null);
    await new Promise((resolve) => setTimeout(resolve, 2));
    expect(written() - read).toBeLessThan(50);
  }
  child.kill('SIGTERM');
  expect(await once(child, 'exit')).toEqual([null, 'SIGTERM']);
});

test('a banner is relayed, and the wrapper adds nothing to stdout or stderr (B7)', async () => {
  const wrapper = startWrapper(sandbox(), ['--name', 's', '--', ...mock({ banner: '[boot] ready' })]);
  await wrapper.connect();
  await wrapper.close();
  expect(wrapper.lines).toEqual([
    '[boot] ready',
    expect.stringContaining('"id":1'),
    expect.stringContaining('"id":2'),
  ]);
  expect(wrapper.stderr()).toBe('');
});

test('the environment, arguments and working directory are handed on as they are', () => {
  const box = sandbox();
  const args = ['two words', '', 'a&b', '--help', '--name', '$HOME', '--'];
  const script = 'console.log(JSON.stringify([process.env, process.argv.slice(1), process.cwd()]))';
  const { stdout } = box.run(['wrap', '--name', 's', '--', process.execPath, '-e', script, '--', ...args], {
    env: { ODD: 'a=b\nc' },
  });
  expect(JSON.parse(stdout)).toEqual([{ ...box.env, ODD: 'a=b\nc' }, args, box.cwd]);
});

test('the stdio wrapper is one file that needs only Node, and holds no code for reports, HTTP or transcripts', () => {
  const bundle = readFileSync(cli.replace('cli.cjs', 'relay.cjs'), 'utf8');
  const required = [...bundle.matchAll(/\brequire\("([^"]+)"\)/g)].map(([, name]) => name);
  expect(required.filter((name) => !name.startsWith('node:'))).toEqual([]);
  for (const foreign of ['better-sqlite3', 'CREATE TABLE', 'deferred_tools_delta', 'text/event-stream'])
    expect(bundle).not.toContain(foreign);
});
