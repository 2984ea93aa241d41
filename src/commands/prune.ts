import { existsSync } from 'node:fs';
import { removeIndex } from '../db/index-file.ts';
import { withLock } from '../db/lock.ts';
import { indexLock, readIndex } from '../db/read.ts';
import { resolveStores } from '../db/stores.ts';
import { applyPruning, planPruning } from '../log/pruning.ts';
import { plural } from '../record/wording.ts';
import { UserError } from '../user-error.ts';
import { confirm } from '../views/confirm.ts';
import { defineCommand, STORE_HELP } from './define.ts';
import { parseTime } from './period.ts';
import { say } from './reading.ts';

interface Options {
  olderThan: string;
  store?: string;
  yes?: boolean;
  dryRun?: boolean;
}

async function prune(options: Options): Promise<void> {
  const before = Math.min(Date.parse(parseTime(options.olderThan, '--older-than')), Date.now());
  // Whole files go, and a file is a UTC day, so nothing newer than asked is ever removed.
  const day = new Date(before).toISOString().slice(0, 10);
  const stores = resolveStores(options.store ? [options.store] : []);
  const store = stores.home;
  if (!stores.dirs.includes(store))
    throw new UserError(`${stores.dirs[0]} is someone else's store, so nothing is removed from it.`);

  const plan = planPruning(store, day);
  if (plan.files.length === 0) return say(`Nothing in ${store} is from before ${day} (UTC).`);
  const size = plan.bytes < 1e6 ? `${Math.ceil(plan.bytes / 1e3)} kB` : `${(plan.bytes / 1e6).toFixed(1)} MB`;
  const days = [...new Set([plan.firstDay, plan.lastDay])].join(' to ');
  await say(
    `This removes ${plural(plan.calls, 'call record')} from ${store}: ${plural(plan.files.length, 'file')}, ${size}, ${days} (UTC).`,
  );
  await say('It cannot be undone, and import will not bring them back. Labels and rules stay.');
  if (options.dryRun) return;

  const agreed = options.yes || (await confirm('Remove them?'));
  if (agreed === undefined)
    throw new UserError('Nothing was removed: there was no answer. Add --yes to run this in a script.');
  if (!agreed) return say('Nothing was removed.');
  const hadIndex = existsSync(stores.indexFile);
  await withLock(indexLock(stores), () => {
    // The index goes first, so that a kill leaves none that shows calls which are gone.
    removeIndex(stores.indexFile);
    applyPruning(store, plan);
  });
  if (hadIndex) await readIndex(stores, () => {}, {});
  await say(`Removed ${plural(plan.files.length, 'file')}.`);
}

export const command = defineCommand('prune', 'remove old days from the log and the index', [
  'prune --older-than 90d',
  'prune --older-than 2026-06-01 --yes',
])
  .requiredOption('--older-than <time>', 'an age such as 90d, or a date')
  .option('--dry-run', 'only show what would be removed')
  .option('--yes', 'do not ask')
  .option('--store <dir>', STORE_HELP)
  .action(prune);
