// The `uninstall` command: restores each config, and then offers to remove its backups.

import { printable } from '../../base/printable.ts';
import { storeDir } from '../../base/store-dir.ts';
import { warn } from '../../base/warn.ts';
import { type ConfigSelection, commandFor, type SelectionOptions } from '../../configs/selection.ts';
import { storeOf } from '../../setup/doctor/entries.ts';
import { removeBackupFolder } from '../../setup/install/backups.ts';
import { changedServers } from '../../setup/install/plan.ts';
import { planUninstall, readSpentBackups } from '../../setup/install/uninstall.ts';
import { replaceConfig } from '../../setup/install/write.ts';
import { adoptKeysOnly } from '../../store/settings.ts';
import { paragraph } from '../../views/terminal.ts';
import { agreeTo, type ConsentOptions, serversChanged, withConsentOptions } from '../apply-plan.ts';
import { selectConfigs, withServerOptions } from '../config-options.ts';
import { confirm } from '../confirm.ts';
import { defineCommand } from '../define.ts';

async function offerToRemoveBackups(
  store: string,
  selection: ConfigSelection,
  { yes }: ConsentOptions,
): Promise<void> {
  const spent = readSpentBackups(store, selection);
  if (spent.length === 0) return;
  console.log(`\nThe store still has backups of these configs, with any tokens that were in them:`);
  for (const { config } of spent) console.log(`  ${printable(config)}`);
  if (yes || (await confirm('Remove the backups?'))) {
    for (const { folder } of spent) removeBackupFolder(folder);
    console.log('The backups were removed.');
  } else {
    console.log(
      `They were kept. To remove them later, run:\n  ${printable(commandFor(selection.options, 'uninstall'))}`,
    );
  }
}

async function uninstall(
  options: SelectionOptions & ConsentOptions & { keepBackups?: boolean },
): Promise<void> {
  const selection = selectConfigs(options);
  // One broken file must not keep the wrapper in the others.
  for (const fault of selection.faults) warn(fault);
  if (selection.faults.length > 0) process.exitCode = 2;
  const plan = planUninstall(selection);
  const store = storeDir(options.store);
  const outcome = await agreeTo(plan, 'Still wrapped', options);
  if (outcome === 'agreed') {
    // An entry may be the only record that the user chose to keep no argument values.
    for (const server of changedServers(plan))
      if (server.args === 'keys') adoptKeysOnly(storeOf(server, store));
    for (const { document, content } of plan.changes) replaceConfig(document, content);
    console.log(
      paragraph(`Unwrapped ${serversChanged(plan)}. Restart the client. The log is still in ${store}`),
    );
  }
  if ((outcome === 'agreed' || outcome === 'no-change') && !options.keepBackups)
    await offerToRemoveBackups(store, selection, options);
}

export const command = withConsentOptions(
  withServerOptions(
    defineCommand('uninstall', "take the wrapper out of your clients' configs", [
      'uninstall',
      'uninstall --config .mcp.json --server github --yes',
    ]),
  ),
)
  .option('--keep-backups', 'do not offer to remove the backups of the restored configs')
  .action(uninstall);
