import { on } from 'node:events';
import { StringDecoder } from 'node:string_decoder';
import { printable } from '../../base/printable.ts';
import type { Index } from '../../index/connection.ts';
import { resolveStores, type Stores, storeOptions } from '../../index/stores.ts';
import { toJsonLine } from '../../reports/calls.ts';
import { type Explanation, findCall, queryExplanation } from '../../reports/explain.ts';
import { labelsToStore, reviewSample } from '../../reports/labelling.ts';
import { queryOverview } from '../../reports/overview/overview.ts';
import { appendLabel } from '../../store/labels.ts';
import { toTerminal } from '../../views/document.ts';
import { factBlocks } from '../../views/explain.ts';
import { rateInWords } from '../../views/rate.ts';
import { catchUpAndRead, readWithoutCatchingUp } from '../catch-up.ts';
import { positiveInteger } from '../define.ts';
import { print, type ReadingOptions, readingCommand, say } from '../filter-options.ts';
import { lookups } from '../lookups.ts';

/** The keys that the user presses, one at a time and without Enter, until stdin ends or Ctrl-C or Ctrl-D. */
async function* keyPresses(): AsyncGenerator<string> {
  const decoder = new StringDecoder();
  if (process.stdin.isTTY) process.stdin.setRawMode(true);
  try {
    for await (const [chunk] of on(process.stdin, 'data', { close: ['end'] })) {
      const text = decoder.write(chunk);
      // An arrow key arrives as an escape and letters, which must not count as answers.
      for (const key of text.startsWith('\x1b') ? '' : text) {
        if (key === '\x03' || key === '\x04') return;
        yield key.toLowerCase();
      }
    }
  } finally {
    if (process.stdin.isTTY) process.stdin.setRawMode(false);
    process.stdin.destroy();
  }
}

const ANSWERS = new Map<string, 'right' | 'wrong' | 'skip'>([
  ['r', 'right'],
  ['w', 'wrong'],
  ['s', 'skip'],
]);

async function ask(explanation: Explanation, place: number, total: number): Promise<void> {
  const card = toTerminal([
    { heading: `Call ${place} of ${total}: ${explanation.call.id}` },
    ...factBlocks(explanation),
  ]);
  await print(
    `\n${card}\n\nWas ${printable(explanation.call.server_name)} the right server?\n[r]ight  [w]rong  [s]kip  [u]ndo  [q]uit: `,
  );
}

/** Each answer is saved as it is given, so quitting loses nothing. */
async function askAll(stores: Stores, ids: string[], answered: number): Promise<void> {
  let at = answered;
  const askNext = async () => {
    const explain = (index: Index) => queryExplanation(index, stores, ids[at] as string, lookups);
    await ask(await readWithoutCatchingUp(stores, explain), at + 1, ids.length);
  };
  await askNext();
  for await (const key of keyPresses()) {
    if (key === 'q') break;
    const label = key === 'u' && at > 0 ? 'none' : ANSWERS.get(key);
    if (!label) continue;
    const id = ids[label === 'none' ? --at : at++] as string;
    const toStore = (index: Index) => labelsToStore(index, stores, { id, label, via: 'review' });
    for (const fact of await readWithoutCatchingUp(stores, toStore)) appendLabel(stores.home, fact);
    await print(`${label === 'none' ? 'undo' : label}\n`);
    if (at === ids.length) return;
    await askNext();
  }
  await print(`\nStopped. Run \`mcp-attrib review${storeOptions(stores)}\` again to go on.\n`);
}

async function review(options: ReadingOptions & { sample: number }): Promise<void> {
  const stores = resolveStores(options.store);
  const { ids, answered } = await catchUpAndRead(stores, (index) => reviewSample(index, options.sample));
  const asJson = (index: Index) =>
    ids.slice(answered).map((id) => `${toJsonLine(findCall(index, stores, id))}\n`);
  if (options.json) return print((await readWithoutCatchingUp(stores, asJson)).join(''));

  if (answered < ids.length) await askAll(stores, ids, answered);
  else if (answered > 0)
    await say('Every call that could have gone to another server has been answered or skipped.');
  else await say('No call could have gone to another server, so there is nothing to review.');
  const overview = await catchUpAndRead(stores, (index) =>
    queryOverview(index, stores, {}, { withValues: false, lookups }),
  );
  const rate = rateInWords(overview).map((text) => ({ text }));
  if (overview.wrong_server.contested > 0) await print(`\n${toTerminal(rate)}\n`);
}

export const command = readingCommand(
  'review',
  'check a random sample of calls yourself, to estimate the true rate',
  ['review', 'review --sample 100'],
)
  .option('--sample <n>', 'how many calls to draw', positiveInteger, 30)
  .action(review);
