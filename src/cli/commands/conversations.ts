import { warn } from '../../base/warn.ts';
import { resolveStores, storeOptions } from '../../index/stores.ts';
import { queryConversation, queryConversations } from '../../reports/conversations.ts';
import { conversationBlocks, conversationsBlocks } from '../../views/conversations.ts';
import { toTerminal } from '../../views/document.ts';
import { positiveInteger } from '../define.ts';
import { print, printJson, type ReadingOptions, readingCommand, withFilters } from '../filter-options.ts';
import { lookups } from '../lookups.ts';
import { readFiltered } from '../read-filtered.ts';

const SHOWN = 30;

async function conversations(
  id: string | undefined,
  options: ReadingOptions & { limit?: number },
): Promise<void> {
  const stores = resolveStores(options.store);
  if (id !== undefined) {
    const found = await readFiltered(stores, options, (index, filters) =>
      queryConversation(index, stores, id, filters, lookups),
    );
    return options.json ? printJson(found) : print(`${toTerminal(conversationBlocks(found))}\n`);
  }
  const all = await readFiltered(stores, options, queryConversations);
  const same = storeOptions(stores);
  if (options.json) await printJson(all.slice(0, options.limit));
  else if (all.length > 0)
    await print(`${toTerminal(conversationsBlocks(all, options.limit ?? SHOWN, same))}\n`);
  else warn(`No conversation matches. \`mcp-attrib report${same}\` shows what the store holds.`);
}

export const command = withFilters(
  readingCommand('conversations', 'list conversations, or tell what happened in one', [
    'conversations --project . --since 7d',
    'conversations a907e501',
  ]),
)
  .argument('[id]', "a conversation's id, or the start of it")
  .option('--limit <n>', `only the latest n (default: ${SHOWN}, or all with --json)`, positiveInteger)
  .action(conversations);
