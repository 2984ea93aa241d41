import { setTimeout as sleep } from 'node:timers/promises';
import { Option } from 'commander';
import { warn } from '../../base/warn.ts';
import type { Index } from '../../index/connection.ts';
import { resolveStores } from '../../index/stores.ts';
import { VERDICTS, type Verdict } from '../../model/verdict.ts';
import {
  type CallCursor,
  type CallSelection,
  callsAfter,
  callsBefore,
  type IndexedCall,
  toJsonLine,
} from '../../reports/calls.ts';
import { callsBetween, queryFollowerMark } from '../../reports/new-calls.ts';
import { callLines } from '../../views/call-lines.ts';
import { catchUpAndRead } from '../catch-up.ts';
import { positiveInteger } from '../define.ts';
import { parseFilters, print, type ReadingOptions, readingCommand, withFilters } from '../filter-options.ts';

const FOLLOW_MS = 500;

interface CallsOptions extends ReadingOptions {
  verdict?: Verdict;
  limit?: number;
  follow?: boolean;
}

/** The position just before the latest `limit` calls. */
function startOfLatest(index: Index, selection: CallSelection, limit: number): CallCursor | undefined {
  let position: CallCursor | undefined;
  for (let left = limit + 1; left > 0; ) {
    const page = callsBefore(index, selection, position, Math.min(left, 2000));
    if (page.length === 0) return undefined;
    position = page.at(-1);
    left -= page.length;
  }
  return position;
}

async function calls(options: CallsOptions): Promise<void> {
  const stores = resolveStores(options.store);
  const selection = { ...parseFilters(options), verdict: options.verdict };
  const show = (page: IndexedCall[]) =>
    print(page.map((call) => `${(options.json ? toJsonLine : callLines)(call)}\n`).join(''));

  // Kept out here, so that a rebuild halfway through repeats no call.
  let last: CallCursor | undefined;
  let mark = await catchUpAndRead(stores, async (index) => {
    const now = queryFollowerMark(index);
    let page = callsAfter(
      index,
      selection,
      last ?? (options.limit ? startOfLatest(index, selection, options.limit) : undefined),
    );
    for (; page.length > 0; page = callsAfter(index, selection, last)) {
      await show(page.filter(({ first_seq }) => !(options.follow && now.running.has(first_seq))));
      last = page.at(-1);
    }
    return now;
  });
  if (!last && !options.follow && !options.json)
    warn('No calls match. `mcp-attrib report` shows what the store holds.');

  while (options.follow) {
    await sleep(FOLLOW_MS);
    mark = await catchUpAndRead(stores, async (index) => {
      const now = queryFollowerMark(index);
      for (const page of callsBetween(index, selection, mark, now)) await show(page);
      return now;
    });
  }
}

export const command = withFilters(
  readingCommand('calls', 'list calls, oldest first', [
    'calls --server github --since today',
    'calls --verdict wrong --json',
    'calls --limit 10 --follow',
  ]),
)
  .addOption(new Option('--verdict <verdict>', 'only calls with this verdict').choices(VERDICTS))
  .option('--limit <n>', 'only the latest n', positiveInteger)
  .option('--follow', 'keep printing new calls')
  .action(calls);
