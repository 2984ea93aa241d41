// Runs the client scenarios of the official MCP conformance suite through the built product.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { installNode22, installPackages } from '../support/packages.ts';
import { filesUnder, sandbox } from '../support/sandbox.ts';

const SUITE = '@modelcontextprotocol/conformance';
// The suite needs Node 22. The product runs on the Node that runs the tests.
const [node22, folder] = await Promise.all([installNode22(), installPackages({ [SUITE]: '0.2.0-alpha.12' })]);
const here = (name) => join(import.meta.dirname, name);

function runSuite({ cwd, env }, ...args) {
  const program = ['--import', here('loopback.mjs'), join(folder, 'node_modules', SUITE, 'dist/index.js')];
  return promisify(execFile)(node22, [...program, ...args], { cwd, env, maxBuffer: 1 << 26 }).catch(
    (failed) => failed,
  );
}

// A line reads "  - tools_call [2025-06-18,2025-11-25]". Optional extensions have no revision, and are left out.
const { stdout: listing } = await runSuite(sandbox(), 'list', '--client');
const scenarios = [...listing.matchAll(/- (\S+) \[([\d,-]+)\]/g)].map(([, name, revisions]) => ({
  name,
  revisions: revisions.split(','),
}));

test('no scenario of the suite is missed', () => {
  expect(scenarios).toHaveLength(38);
});

test.each(scenarios.flatMap(({ name, revisions }) => revisions.map((revision) => [name, revision])))(
  '%s passes under %s, with no warning',
  async (name, revision) => {
    const box = sandbox();
    const command = `"${process.execPath}" "${here('driver.mjs')}"`;
    const results = join(box.home, 'results');
    const flags = [
      '--scenario',
      name,
      '--spec-version',
      revision,
      '--timeout',
      '100000',
      '--output-dir',
      results,
    ];
    const { code = 0, stdout, stderr } = await runSuite(box, 'client', '--command', command, ...flags);
    const file = filesUnder(results).find((path) => path.endsWith('checks.json'));
    const checks = JSON.parse(readFileSync(file, 'utf8'));
    expect(checks.filter(({ status }) => status === 'FAILURE' || status === 'WARNING')).toEqual([]);
    expect(checks.map(({ status }) => status)).toContain('SUCCESS');
    expect(code, stdout + stderr).toBe(0);
  },
);
