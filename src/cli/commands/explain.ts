import { resolveStores, storeOptions } from '../../index/stores.ts';
import { queryExplanation } from '../../reports/explain.ts';
import { toTerminal } from '../../views/document.ts';
import { explanationBlocks } from '../../views/explain.ts';
import { catchUpAndRead } from '../catch-up.ts';
import { print, printJson, type ReadingOptions, readingCommand } from '../filter-options.ts';
import { lookups } from '../lookups.ts';

export const command = readingCommand(
  'explain',
  "tell one call's story: its rivals, the evidence and the request",
  ['explain k3f9x2m81qd7c-17'],
)
  .argument('<id>', 'a call id, from report or calls')
  .action(async (id: string, options: ReadingOptions) => {
    const stores = resolveStores(options.store);
    const explanation = await catchUpAndRead(stores, (index) => queryExplanation(index, stores, id, lookups));
    const { call, ...rest } = explanation;
    if (options.json) return printJson({ ...call, ...rest });
    await print(`${toTerminal(explanationBlocks(explanation, storeOptions(stores)))}\n`);
  });
