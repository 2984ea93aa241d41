// The dashboard on a million calls, in Chromium, against the same views of a thousand.
// A view is timed from navigation until it has loaded and its chart is drawn.
// The first view's figures are worked out before the address is printed, so that wait is listed too.
import assert from 'node:assert';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { launchChromium } from '../test/browser/chromium.mjs';
import { cli, env, interleaved, median, printRatios, scratch, timeNode } from './support/measure.mjs';
import { writeSyntheticStore } from './support/synthetic-store.mjs';

const MONTH_MS = 30 * 86_400_000;
const VIEWS = [
  ['First view', '/', ''],
  ['The same after a new call', '/', ''],
  ['The last 7 days', '/', 'since=7d'],
  ['The newest calls', '/calls', ''],
  ['The wrong calls of one tool', '/calls', 'tool=update_item5&verdict=wrong'],
  ['A search that finds nothing', '/calls', 'q=nowhere'],
];

function indexedStore(calls) {
  const store = join(scratch, `store-${calls}`);
  writeSyntheticStore(store, calls, { spanMs: MONTH_MS });
  timeNode([cli, 'report', '--store', store, '--json']);
  return { store, calls, starts: [], views: VIEWS.map(() => []) };
}

function addCall(subject) {
  const call = {
    v: 1,
    ts: new Date().toISOString(),
    server_name: 'docs',
    tool_name: 'get_docs_page',
    args_summary: {},
    outcome: 'ok',
    id: `new-${++subject.calls}`,
  };
  appendFileSync(join(subject.store, 'calls', `${call.ts.slice(0, 10)}.jsonl`), `${JSON.stringify(call)}\n`);
}

const [large, small] = [indexedStore(1_000_000), indexedStore(1000)];
const browser = await launchChromium(env);
await interleaved(3, [large, small], async (subject) => {
  const startedAt = performance.now();
  const options = { cwd: scratch, env, stdio: ['ignore', 'pipe', 'inherit'] };
  const child = spawn(process.execPath, [cli, 'dashboard', '--store', subject.store, '--json'], options);
  try {
    const url = new URL(JSON.parse(await once(child.stdout, 'data')).url);
    subject.starts.push((performance.now() - startedAt) / 1000);
    for (const [at, [, path, query]] of VIEWS.entries()) {
      if (at === 1) addCall(subject);
      const page = await browser.newPage();
      assert((await page.goto(`${url.origin}${path}${url.search}&${query}`)).ok());
      subject.views[at].push(
        await page.evaluate(() => performance.getEntriesByType('navigation')[0].loadEventStart / 1000),
      );
      if (at <= 1)
        assert.equal(
          await page.locator('.tiles b').first().textContent(),
          subject.calls.toLocaleString('en'),
        );
      await page.close();
    }
  } finally {
    child.kill();
  }
});
await browser.close();

printRatios([
  ['First view of a million calls, against one second', median(large.views[0]), 1, 's', 1],
  ['Until the address is printed, against a thousand calls', median(large.starts), median(small.starts), 's'],
  ...VIEWS.map(([name], at) => [
    `${name}, against a thousand calls`,
    median(large.views[at]),
    median(small.views[at]),
    's',
  ]),
]);
