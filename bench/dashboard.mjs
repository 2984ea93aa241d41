// The dashboard on a million calls, in Chromium, against the same views of a thousand.
// A view is timed from navigation until it has loaded and its chart is drawn. Nothing is cached between views.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { launchChromium } from '../test/browser/chromium.mjs';
import { cli, env, interleaved, median, printRatios, scratch } from './support/measure.mjs';
import { writeSyntheticStore } from './support/synthetic-store.mjs';

const MONTH_MS = 30 * 86_400_000;
const VIEWS = [
  ['First view', '/', ''],
  ['The last 7 days', '/', 'since=7d'],
  ['The newest calls', '/calls', ''],
  ['The wrong calls of one tool', '/calls', 'tool=update_item5&verdict=wrong'],
  ['A search that finds nothing', '/calls', 'q=nowhere'],
];

async function serve(calls) {
  const store = join(scratch, `store-${calls}`);
  writeSyntheticStore(store, calls, { spanMs: MONTH_MS });
  const options = { cwd: scratch, env, stdio: ['ignore', 'pipe', 'ignore'] };
  const child = spawn(process.execPath, [cli, 'dashboard', '--store', store, '--json'], options);
  process.on('exit', () => child.kill());
  const [line] = await once(child.stdout, 'data');
  return { calls, url: new URL(JSON.parse(line).url), seconds: VIEWS.map(() => []) };
}

const [large, small] = [await serve(1_000_000), await serve(1000)];
const browser = await launchChromium();
await interleaved(5, [large, small], async ({ calls, url, seconds }) => {
  for (const [at, [, path, query]] of VIEWS.entries()) {
    const page = await browser.newPage();
    const response = await page.goto(`${url.origin}${path}${url.search}&${query}`);
    seconds[at].push(
      await page.evaluate(() => performance.getEntriesByType('navigation')[0].loadEventStart / 1000),
    );
    const isRight =
      at > 0 || (await page.locator('.tiles b').first().textContent()) === calls.toLocaleString('en');
    if (!response.ok() || !isRight) throw new Error(`${path}?${query} is wrong`);
    await page.close();
  }
});
await browser.close();

printRatios([
  ['First view of a million calls, against one second', median(large.seconds[0]), 1, 's', 1],
  ...VIEWS.map(([name], at) => [
    `${name}, against a thousand calls`,
    median(large.seconds[at]),
    median(small.seconds[at]),
    's',
  ]),
]);
process.exit();
