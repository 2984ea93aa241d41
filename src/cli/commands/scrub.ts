// `scrub` applies today's masking to the calls that are already stored, and to every copy of them.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../base/errors.ts';
import { withLock } from '../../base/lock.ts';
import { progressBar } from '../../base/progress.ts';
import { plural } from '../../base/wording.ts';
import { aroundRewrite } from '../../capture/transcripts/ledger/ledger.ts';
import { withImportLock } from '../../capture/transcripts/run.ts';
import { removeIndex } from '../../index/index-file.ts';
import { indexLock } from '../../index/read.ts';
import { resolveOwnStore, type Stores } from '../../index/stores.ts';
import { readServerSecrets } from '../../setup/server-secrets.ts';
import { applyScrubbing, planScrubbing, runningSessions, type ServerSecrets } from '../../store/scrubbing.ts';
import { readArgsSetting, settingsFile } from '../../store/settings.ts';
import { catchUp } from '../catch-up.ts';
import { confirm } from '../confirm.ts';
import { defineCommand, STORE_HELP } from '../define.ts';
import { say } from '../filter-options.ts';

interface ScrubOptions {
  store?: string;
  yes?: boolean;
  dryRun?: boolean;
}

/** An index of several stores read as one has copies of this store's lines too. */
async function withoutCachedIndexes(stores: Stores, work: () => void): Promise<void> {
  const cache = join(stores.home, 'cache');
  if (!existsSync(cache)) return work();
  await withLock(indexLock({ ...stores, indexFile: join(cache, 'any.db') }), () => {
    for (const name of readdirSync(cache).filter((one) => /\.db(?:$|[.-])/.test(one)))
      removeIndex(join(cache, name));
    work();
  });
}

async function rewriteStore(stores: Stores, secrets: ServerSecrets): Promise<void> {
  const { home, indexFile } = stores;
  const bar = progressBar();
  const rewrite = () => applyScrubbing(home, secrets, (share) => bar.update('Scrubbing', share));
  try {
    await withImportLock(home, () =>
      withLock(indexLock(stores), () => {
        // The indexes go first, so that a kill leaves none that holds what the log no longer does.
        for (const file of [indexFile, `${indexFile}.new`]) removeIndex(file);
        return withoutCachedIndexes(stores, () => aroundRewrite(home, rewrite));
      }),
    );
  } finally {
    bar.done();
  }
}

async function scrub(options: ScrubOptions): Promise<void> {
  const stores = resolveOwnStore(options.store);
  const store = stores.home;
  const setting = readArgsSetting(store);
  if (setting === 'damaged') {
    throw new UserError(
      `${settingsFile(store)} does not say whether argument values are kept, so nothing was changed. Run \`mcp-attrib install --args summary\` or \`--args keys\`, and then this again.`,
    );
  }
  const secrets = readServerSecrets(store);
  const bar = progressBar();
  const onProgress = (share: number) => bar.update('Checking', share);
  const { lines, files, unfinished } = planScrubbing(store, secrets, { onProgress });
  bar.done();
  if (lines === 0 && !unfinished) return say(`There is nothing to scrub in ${store}.`);

  const what = setting === 'keys' ? 'argument values and error texts' : "what today's masking would not keep";
  if (lines > 0)
    await say(`This removes ${what} from ${plural(lines, 'line')} in ${plural(files, 'file')} of ${store}.`);
  if (unfinished) await say('It finishes a scrub that was cut short.');
  await say('It cannot be undone. Every call stays, with its id and its labels.');
  if (options.dryRun) return;

  const agreed = options.yes || (await confirm('Scrub them?'));
  if (agreed === undefined)
    throw new UserError('Nothing was changed: there was no answer. Add --yes to run this in a script.');
  if (!agreed) return say('Nothing was changed.');
  const hadIndex = existsSync(stores.indexFile);
  await rewriteStore(stores, secrets);
  await say(
    'The store is scrubbed. Backups, exports and transcripts are not, so change any secret that was stored.',
  );
  const running = runningSessions(store).length;
  if (running > 0) {
    await say(
      `${plural(running, 'wrapper is', 'wrappers are')} running. One that started before you upgraded still logs by the old rules: restart its client, and run scrub again.`,
    );
  }
  if (hadIndex) await catchUp(stores, { imports: false });
}

export const command = defineCommand('scrub', "apply today's masking to the calls that are already stored", [
  'scrub --dry-run',
  'scrub --yes',
])
  .option('--dry-run', 'only show how much would change')
  .option('--yes', 'do not ask')
  .option('--store <dir>', STORE_HELP)
  .action(scrub);
