import { stringifyExact } from '../../base/exact-json.ts';
import { readIndex } from '../../index/read.ts';
import { resolveStores } from '../../index/stores.ts';
import { queryExplanation } from '../../reports/explain.ts';
import { toTerminal } from '../../views/document.ts';
import { storyBlocks } from '../../views/explain.ts';
import { print, type ReadingOptions, readingCommand } from '../filter-options.ts';

export const command = readingCommand(
  'explain',
  "tell one call's story: its rivals, the evidence and the request",
  ['explain k3f9x2m81qd7c-17'],
)
  .argument('<id>', 'a call id, from report or calls')
  .action(async (id: string, options: ReadingOptions) => {
    const stores = resolveStores(options.store);
    const story = await readIndex(stores, (index) => queryExplanation(index, stores, id));
    const { call, ...rest } = story;
    await print(`${options.json ? stringifyExact({ ...call, ...rest }) : toTerminal(storyBlocks(story))}\n`);
  });
