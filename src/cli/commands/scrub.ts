// `scrub` applies today's masking to the calls that are already stored, and to every copy of them.
import { existsSync } from 'node:fs';
import { UserError } from '../../base/errors.ts';
import { progressBar } from '../../base/progress.ts';
import { storeOption } from '../../base/store-dir.ts';
import { plural } from '../../base/wording.ts';
import { aroundRewrite } from '../../capture/transcripts/ledger/ledger.ts';
import { withImportLock } from '../../capture/transcripts/run.ts';
import { withIndexesRemoved } from '../../index/remove.ts';
import { resolveOwnStore, type Stores } from '../../index/stores.ts';
import { readServerSecrets } from '../../setup/server-secrets.ts';
import { applyScrubbing, planScrubbing, runningSessions, type ServerSecrets } from '../../store/scrubbing.ts';
import { readArgsSetting, settingsFile } from '../../store/settings.ts';
import { catchUp } from '../catch-up.ts';
import { agree, type ConsentOptions, withConsentOptions } from '../confirm.ts';
import { defineCommand, STORE_HELP } from '../define.ts';
import { say } from '../filter-options.ts';

interface ScrubOptions extends ConsentOptions {
  store?: string;
}

async function rewriteStore(stores: Stores, secrets: ServerSecrets): Promise<void> {
  const { home } = stores;
  const bar = progressBar();
  const rewrite = () => applyScrubbing(home, secrets, (share) => bar.update('Scrubbing', share));
  try {
    await withImportLock(home, () => withIndexesRemoved(stores, () => aroundRewrite(home, rewrite)));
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
      `${settingsFile(store)} does not say whether argument values are kept, so nothing was changed. Run \`mcp-attrib install --args summary${storeOption(store)}\`, with \`keys\` in place of \`summary\` to keep none, and then this again.`,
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
  await say(
    'A rule that matched a removed value no longer proves that call wrong, so label such calls first.',
  );
  if (options.dryRun) return;

  if (!(await agree('Scrub them?', options, 'Nothing was changed'))) return say('Nothing was changed.');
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

export const command = withConsentOptions(
  defineCommand('scrub', "apply today's masking to the calls that are already stored", [
    'scrub --dry-run',
    'scrub --yes',
  ]),
  'only show how much would change',
)
  .option('--store <dir>', STORE_HELP)
  .action(scrub);
