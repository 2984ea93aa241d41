import { UserError } from '../../base/errors.ts';
import { shellWord } from '../../base/printable.ts';
import { plural } from '../../base/wording.ts';
import { resolveStores, storeOptions } from '../../index/stores.ts';
import { queryDismissible } from '../../reports/labelling.ts';
import { appendLabel } from '../../store/labels.ts';
import { printJson, type ReadingOptions, readingCommand, say, withFilters } from '../filter-options.ts';
import { readFiltered } from '../read-filtered.ts';

async function dismiss(given: string[], options: ReadingOptions & { all?: boolean }): Promise<void> {
  if (given.length > 0 === Boolean(options.all))
    throw new UserError('Give either the ids of calls, or --all for every call that matches the filters.');
  const stores = resolveStores(options.store);
  const ids = await readFiltered(stores, options, (index, filters) =>
    queryDismissible(index, stores, given, filters),
  );
  for (const id of ids) appendLabel(stores.home, { id, label: 'skip', via: 'choice' });
  if (options.json) return printJson(ids);
  if (!ids[0]) return say('None of these calls needs attention, so nothing was dismissed.');
  const undo = `mcp-attrib label ${shellWord(ids[0])} none${storeOptions(stores)}`;
  await say(`Dismissed ${plural(ids.length, 'call')}. To bring one back: \`${undo}\``);
}

export const command = withFilters(
  readingCommand('dismiss', 'take calls off "Needs attention", without saying whether they were right', [
    'dismiss k3f9x2m81qd7c-17',
    'dismiss --all --server db-prod --until yesterday',
  ]),
)
  .argument('[ids...]', 'call ids, or the start of each')
  .option('--all', 'every call that needs attention and matches the filters')
  .action(dismiss);
