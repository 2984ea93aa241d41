// Wine is not Windows, but it does run the code that only Windows takes: cmd.exe, its quoting and its file locks.
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startWine } from './wine.ts';

let wine: ReturnType<typeof startWine>;

beforeAll(() => {
  wine = startWine();
}, 600_000);

afterAll(() => wine?.stop());

test.each([
  ['mainJob', 'install, scan, a call, report and uninstall work'],
  ['sixAtOnce', 'six wrappers that start together all log'],
  ['cmdLauncher', 'a .cmd launcher gets its arguments as they were given'],
  ['peersBehindCmd', 'wrappers behind cmd.exe are peers, and the fix that they suggest works in cmd.exe'],
  ['roo', "an entry with spaces still starts through Roo's cmd.exe /c after install"],
  ['hook', "a hook's command with spaces in its paths runs in cmd.exe"],
  ['killedWithLongJournal', "a killed wrapper's open call is logged, though its journal was rewritten"],
])('%s: %s', async (scenario) => {
  const result = await wine.run(join(import.meta.dirname, 'scenarios.mjs'), scenario);
  // Wine itself sometimes complains when one of its threads ends.
  const output = result.output.replace(/^wine client error:.*\n/gm, '');
  expect({ ...result, output }).toEqual({ status: 0, output: `${scenario} passed on win32\n` });
});
