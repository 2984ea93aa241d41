import { setTimeout as sleep } from 'node:timers/promises';
import { InvalidArgumentError } from 'commander';
import { warn } from '../../base/warn.ts';
import type { Index } from '../../index/connection.ts';
import { resolveStores, storeOptions } from '../../index/stores.ts';
import { VERDICTS, type Verdict } from '../../model/verdict.ts';
import {
  type CallCursor,
  type CallSelection,
  callsAfter,
  callsBefore,
  type IndexedCall,
  toJsonLine,
} from '../../reports/calls.ts';
import { findOpenCall } from '../../reports/labelling.ts';
import { callsBetween, queryFollowerMark } from '../../reports/new-calls.ts';
import { callLines, cleanUpSteps } from '../../views/call-lines.ts';
import { toTerminal } from '../../views/document.ts';
import { catchUpAndRead } from '../catch-up.ts';
import { positiveInteger } from '../define.ts';
import { print, type ReadingOptions, readingCommand, withFilters } from '../filter-options.ts';
import { readFiltered } from '../read-filtered.ts';

const FOLLOW_MS = 500;

interface CallsOptions extends ReadingOptions {
  verdict?: Verdict[];
  writes?: boolean;
  failed?: boolean;
  limit?: number;
  follow?: boolean;
}

function verdictList(text: string): Verdict[] {
  const verdicts = text.split(',').map((name) => VERDICTS.find((verdict) => verdict === name.trim()));
  if (verdicts.every((verdict) => verdict !== undefined)) return verdicts;
  throw new InvalidArgumentError(`Choose from ${VERDICTS.join(', ')}.`);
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
  const { verdict, writes, failed } = options;
  let selection: CallSelection = {};
  let toCleanUp: string | undefined;
  const toText = (call: IndexedCall) =>
    options.json ? toJsonLine(call) : callLines(call, { whole: writes });
  const show = (page: IndexedCall[]) => print(page.map((call) => `${toText(call)}\n`).join(''));

  // Kept out here, so that a rebuild halfway through repeats no call.
  let last: CallCursor | undefined;
  let mark = await readFiltered(stores, options, async (index, filters) => {
    selection = { ...filters, verdict, writes, failed };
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
    if (writes && verdict && !options.json) toCleanUp = findOpenCall(index, selection);
    return now;
  });
  const same = storeOptions(stores);
  if (!last && !options.follow && !options.json)
    warn(`No calls match. \`mcp-attrib report${same}\` shows what the store holds.`);
  if (toCleanUp) await print(`\n${toTerminal([{ items: cleanUpSteps(toCleanUp, same) }])}\n`);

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
    'calls --writes --verdict wrong,suspect',
    'calls --failed --json',
    'calls --limit 10 --follow',
  ]),
)
  .option('--verdict <verdicts>', `only calls with one of these: ${VERDICTS.join(', ')}`, verdictList)
  .option('--writes', 'only calls that change something, each shown whole')
  .option('--failed', 'only calls that failed')
  .option('--limit <n>', 'only the latest n', positiveInteger)
  .option('--follow', 'keep printing new calls')
  .action(calls);
