import { existsSync } from 'node:fs';
import { UserError } from '../../base/errors.ts';
import { DAY_MS } from '../../base/times.ts';
import { plural } from '../../base/wording.ts';
import { withImportLock } from '../../capture/transcripts/run.ts';
import { withIndexesRemoved } from '../../index/remove.ts';
import { resolveOwnStore } from '../../index/stores.ts';
import { findWitnesses } from '../../index/witnesses.ts';
import { applyPruning, horizonOf, planPruning } from '../../store/pruning.ts';
import { witnessDir } from '../../store/witnesses.ts';
import { catchUp, catchUpAndRead } from '../catch-up.ts';
import { agree, type ConsentOptions, withConsentOptions } from '../confirm.ts';
import { defineCommand, STORE_HELP } from '../define.ts';
import { say } from '../filter-options.ts';
import { parseTime } from '../period.ts';

interface PruneOptions extends ConsentOptions {
  olderThan: string;
  store?: string;
}

/** Stricter than a filter's time, since a slip here removes calls for good. */
function parseCutOff(given: string): string {
  const text = given.trim();
  const refusal = (cause: string) =>
    new UserError(
      `--older-than ${text} ${cause}, so nothing was removed. Give days or weeks, such as 180d or 26w, or a date.`,
    );
  if (/^[\d.]+ ?m$/i.test(text)) throw refusal('could mean minutes or months');
  const isDay = /^(?:\d+[-/.]\d+[-/.]\d|today$|yesterday$)/.test(text);
  if (!isDay && !/^(?:\d+(?:\.\d+)? ?[shdw]|now)$/.test(text))
    throw refusal('is not an age that prune knows');
  const now = new Date();
  const time = parseTime(text, '--older-than', false, now);
  const age = now.getTime() - Date.parse(time);
  if (age < 0) throw refusal('is in the future');
  if (age < DAY_MS && !isDay) throw refusal('is less than a day');
  return time;
}

async function prune(options: PruneOptions): Promise<void> {
  // Whole files go, and a file is a UTC day, so nothing newer than asked is ever removed.
  const day = parseCutOff(options.olderThan).slice(0, 10);
  const stores = resolveOwnStore(options.store);
  const store = stores.home;

  const plan = planPruning(store, day);
  if (plan.files.length === 0) return say(`Nothing in ${store} is from before ${day} (UTC).`);
  const size = plan.bytes < 1e6 ? `${Math.ceil(plan.bytes / 1e3)} kB` : `${(plan.bytes / 1e6).toFixed(1)} MB`;
  const days = [...new Set([plan.firstDay, plan.lastDay])].join(' to ');
  await say(
    `This removes ${plural(plan.calls, 'call record')} from ${store}: ${plural(plan.files.length, 'file')}, ${size}, ${days} (UTC).`,
  );
  await say('It cannot be undone, and import will not bring them back. Labels and rules stay.');
  if (options.dryRun) return;

  if (!(await agree('Remove them?', options, 'Nothing was removed'))) return say('Nothing was removed.');
  const hadIndex = existsSync(stores.indexFile);
  const witnesses = await withImportLock(store, async () => {
    const found = await catchUpAndRead(stores, (index) => findWitnesses(index, horizonOf(day)), {
      imports: false,
    });
    await withIndexesRemoved(stores, () => applyPruning(store, plan, found));
    return found.lines.calls.length + found.lines.imported.length;
  });
  if (hadIndex) await catchUp(stores);
  await say(`Removed ${plural(plan.files.length, 'file')}.`);
  if (witnesses > 0) {
    await say(
      `Later verdicts rest on ${plural(witnesses, 'older call record')}, kept in ${witnessDir(store)} and no longer listed or counted.`,
    );
  }
}

export const command = withConsentOptions(
  defineCommand('prune', 'remove old days from the log and the index', [
    'prune --older-than 90d',
    'prune --older-than 2026-06-01 --yes',
  ]),
  'only show what would be removed',
)
  .requiredOption('--older-than <time>', 'an age of a day or more, such as 90d or 12w, or a date')
  .option('--store <dir>', STORE_HELP)
  .action(prune);
