// The `uninstall` command: restores each config, and then offers to remove its backups.

import { existsSync } from 'node:fs';
import { distinct } from '../../base/collections.ts';
import { printable } from '../../base/printable.ts';
import { storeDir, storeOption } from '../../base/store-dir.ts';
import { warn } from '../../base/warn.ts';
import { listOf } from '../../base/wording.ts';
import {
  type ConfigSelection,
  commandFor,
  type SelectionOptions,
  selectedHooks,
} from '../../configs/selection.ts';
import { readChangedConfigs, removeBackupFolder } from '../../setup/install/backups.ts';
import { changedServers } from '../../setup/install/plan.ts';
import { planUninstall, readSpentBackups } from '../../setup/install/uninstall.ts';
import { writeChange } from '../../setup/install/write.ts';
import { storeOf, storesInUse } from '../../setup/stores.ts';
import { adoptKeysOnly } from '../../store/settings.ts';
import { paragraph } from '../../views/terminal.ts';
import { agreeTo, describeChanges } from '../apply-plan.ts';
import { selectConfigs, withServerOptions } from '../config-options.ts';
import { type ConsentOptions, confirm, withConsentOptions } from '../confirm.ts';
import { defineCommand } from '../define.ts';

async function offerToRemoveBackups(selection: ConfigSelection, { yes }: ConsentOptions): Promise<void> {
  const folders = storesInUse(selection).flatMap((store) =>
    readSpentBackups(store, selection).map((folder) => ({ ...folder, store })),
  );
  // For a file that `install` created there is only a note, which is not worth a question.
  const spent = folders.filter(({ hasBackups }) => hasBackups);
  for (const { folder, hasBackups } of folders) if (!hasBackups) removeBackupFolder(folder);
  if (spent.length === 0) return;
  console.log(`\nThe store still has backups of these configs, with any tokens that were in them:`);
  for (const { config } of spent) console.log(`  ${printable(config)}`);
  if (yes || (await confirm('Remove the backups?'))) {
    for (const { folder } of spent) removeBackupFolder(folder);
    console.log('The backups were removed.');
  } else {
    console.log('They were kept. To remove them later, run:');
    for (const store of distinct(spent.map((folder) => folder.store))) {
      const command =
        commandFor({ ...selection.options, store: undefined }, 'uninstall') + storeOption(store);
      console.log(`  ${printable(command)}`);
    }
  }
}

async function uninstall(
  options: SelectionOptions & ConsentOptions & { keepBackups?: boolean; hooks: boolean; wrap: boolean },
): Promise<void> {
  const selection = selectConfigs(options);
  // One broken file must not keep the wrapper in the others.
  // A hook's file that cannot be read matters only if `install` has changed it.
  const changed = readChangedConfigs(storeDir(options.store));
  const hookFaults = selectedHooks(selection).flatMap(({ path, fault, command }) =>
    fault && !command && changed.includes(path) ? fault : [],
  );
  const faults = distinct([...selection.faults, ...hookFaults]);
  for (const fault of faults) warn(fault);
  if (faults.length > 0) process.exitCode = 2;
  const plan = planUninstall(selection, options);
  const store = storeDir(options.store);
  const outcome = await agreeTo(plan, 'Still wrapped', options);
  if (outcome === 'agreed') {
    // An entry may be the only record that the user chose to keep no argument values.
    for (const server of changedServers(plan))
      if (server.args === 'keys') adoptKeysOnly(storeOf(server, store));
    for (const change of plan.changes) writeChange(change);
    const done = describeChanges(plan, 'Unwrapped', 'Removed the hook from');
    const inUse = storesInUse(selection).filter(existsSync);
    console.log(paragraph(`${done} Restart the client. The log is still in ${listOf(inUse) || store}`));
  }
  if ((outcome === 'agreed' || outcome === 'no-change') && !options.keepBackups)
    await offerToRemoveBackups(selection, options);
}

export const command = withConsentOptions(
  withServerOptions(
    defineCommand('uninstall', "take the wrappers and hooks out of your clients' configs", [
      'uninstall',
      'uninstall --config .mcp.json --server github --yes',
    ]),
  ),
)
  .option('--no-hooks', 'take out only the wrappers')
  .option('--no-wrap', 'take out only the hooks')
  .option('--keep-backups', 'do not offer to remove the backups of the restored configs')
  .action(uninstall);
