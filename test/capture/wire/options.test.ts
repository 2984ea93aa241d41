import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parseWrapOptions, splitFlags } from '../../../src/configs/wrap-flags.ts';
import { sandbox } from '../../support/sandbox.ts';
import { wrappedMock } from '../../support/wrapper.ts';

const parse = (...flags) => parseWrapOptions(['--name', 's', ...flags, '--', 'cat']);

test("a forgotten value does not turn the next flag's value into the command", () => {
  const box = sandbox();
  const result = box.run(['wrap', '--name', '--prefix', 'touch', '--', 'ran']);
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('--name needs a value') });
  expect(existsSync(join(box.cwd, 'ran'))).toBe(false);
});

test.each([
  [[], false],
  [['--sqlite'], true],
  [['--sqlite=true'], true],
  [['--sqlite=false'], false],
])('%j keeps an index: %s', (flags, sqlite) => expect(parse(...flags)).toMatchObject({ sqlite }));

test('a value of --sqlite that means nothing is refused', () => {
  expect(() => parse('--sqlite=off')).toThrow('--sqlite takes false or true');
});

test("no flag, known or not, with or without its value, takes a word of the server's command", () => {
  const flag = fc.constantFrom('--name', '--prefix', '--hide', '--from-a-later-version');
  const value = fc.string().filter((text) => !text.startsWith('--'));
  const given = fc.oneof(fc.tuple(flag, value), fc.tuple(flag), fc.constant(['--sqlite']));
  const command = fc.array(fc.oneof(fc.string(), flag, fc.constant('--'), fc.integer()));
  fc.assert(
    fc.property(fc.array(given), command, (flags, command) => {
      expect(splitFlags([...flags.flat(), '--', ...command])).toEqual({ flags, command });
    }),
  );
});

test('--url-env reads the URL from the environment, and no error repeats a URL given by mistake', () => {
  const url = 'http://127.0.0.1:9/s/made-up-key/mcp';
  const withVariable = (variable) => () => parseWrapOptions(['--name', 's', '--url-env', variable]);
  expect(withVariable('ORDERS_URL')).toThrow('ORDERS_URL for --url-env is not set');
  expect(withVariable(url)).toThrow(/^(?!.*made-up-key).*takes the name of a variable/);
  vi.stubEnv('ORDERS_URL', url);
  onTestFinished(() => vi.unstubAllEnvs());
  expect(withVariable('ORDERS_URL')()).toMatchObject({ url, command: [] });
});

test("a server's NODE_OPTIONS do not act on its wrapper", async () => {
  const box = sandbox();
  const note = join(box.home, 'note.json');
  const preload = box.write(
    'preload.cjs',
    `require('fs').appendFileSync(${JSON.stringify(note)}, JSON.stringify([process.argv[1], process.env]));`,
  );
  const env = { MCP_ATTRIB_SERVER_NODE_OPTIONS: `--require ${preload}` };
  await (await wrappedMock(box, 's', ['echo'], [], { env })).close();
  const [script, variables] = JSON.parse(readFileSync(note, 'utf8'));
  expect(basename(script)).toBe('mock-server.mjs');
  expect(variables).toEqual({ ...box.env, NODE_OPTIONS: `--require ${preload}` });
});
