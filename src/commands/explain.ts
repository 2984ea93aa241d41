import { readIndex } from '../db/read.ts';
import { resolveStores } from '../db/stores.ts';
import { storyOf } from '../db/story.ts';
import { stringifyExact } from '../record/exact-json.ts';
import { toTerminal } from '../views/document.ts';
import { storyBlocks } from '../views/story.ts';
import { print, type ReadingOptions, readingCommand } from './reading.ts';

export const command = readingCommand(
  'explain',
  "tell one call's story: its rivals, the evidence and the request",
  ['explain k3f9x2m81qd7c-17'],
)
  .argument('<id>', 'a call id, from report or calls')
  .action(async (id: string, options: ReadingOptions) => {
    const stores = resolveStores(options.store);
    const story = await readIndex(stores, (index) => storyOf(index, stores, id));
    const { call, ...rest } = story;
    await print(`${options.json ? stringifyExact({ ...call, ...rest }) : toTerminal(storyBlocks(story))}\n`);
  });
