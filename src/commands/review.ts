import { rateInWords } from '../analysis/rate.ts';
import type { Connection } from '../db/connection.ts';
import { toJsonLine } from '../db/judged-calls.ts';
import { labelCall, reviewSample } from '../db/labelling.ts';
import { overviewOf } from '../db/overview/overview.ts';
import { readIndex } from '../db/read.ts';
import { resolveStores, type Stores } from '../db/stores.ts';
import { findCall, type Story, storyOf } from '../db/story.ts';
import { printable } from '../record/printable.ts';
import { toTerminal } from '../views/document.ts';
import { keyPresses } from '../views/keys.ts';
import { factBlocks } from '../views/story.ts';
import { positiveInteger, print, type ReadingOptions, readingCommand, say } from './reading.ts';

const ANSWERS = new Map<string, 'right' | 'wrong' | 'skip'>([
  ['r', 'right'],
  ['w', 'wrong'],
  ['s', 'skip'],
]);

async function ask(story: Story, place: number, total: number): Promise<void> {
  const card = toTerminal([{ heading: `Call ${place} of ${total}: ${story.call.id}` }, ...factBlocks(story)]);
  await print(
    `\n${card}\n\nWas ${printable(story.call.server_name)} the right server?\n[r]ight  [w]rong  [s]kip  [u]ndo  [q]uit: `,
  );
}

/** Each answer is saved as it is given, so quitting loses nothing. */
async function askAll(stores: Stores, ids: string[], answered: number): Promise<void> {
  let at = answered;
  const storyAt = (index: Connection) =>
    at < ids.length ? storyOf(index, stores, ids[at] as string) : undefined;
  await ask((await readIndex(stores, storyAt)) as Story, at + 1, ids.length);
  for await (const key of keyPresses()) {
    if (key === 'q') break;
    const label = key === 'u' && at > 0 ? 'none' : ANSWERS.get(key);
    if (!label) continue;
    const id = ids[label === 'none' ? --at : at++] as string;
    const next = await readIndex(stores, (index) => {
      labelCall(index, stores, { id, label, via: 'review' });
      return storyAt(index);
    });
    await print(`${label === 'none' ? 'undo' : label}\n`);
    if (!next) return;
    await ask(next, at + 1, ids.length);
  }
  await print('\nStopped. Run `mcp-attrib review` again to go on.\n');
}

async function review(options: ReadingOptions & { sample: number }): Promise<void> {
  const stores = resolveStores(options.store);
  const { ids, answered } = await readIndex(stores, (index) => reviewSample(index, options.sample));
  const asJson = (index: Connection) =>
    ids.slice(answered).map((id) => `${toJsonLine(findCall(index, id))}\n`);
  if (options.json) return print((await readIndex(stores, asJson)).join(''));

  if (answered < ids.length) await askAll(stores, ids, answered);
  else if (answered > 0) await say('Every contested call has been answered or skipped.');
  else await say('There is no contested call to review.');
  const overview = await readIndex(stores, (index) => overviewOf(index, stores, {}, false), {});
  if (overview.wrong_server.contested > 0)
    await print(`\n${toTerminal(rateInWords(overview).map((text) => ({ text })))}\n`);
}

export const command = readingCommand(
  'review',
  'label a random sample of contested calls, to estimate the true rate',
  ['review', 'review --sample 100'],
)
  .option('--sample <n>', 'how many calls to draw', positiveInteger, 30)
  .action(review);
