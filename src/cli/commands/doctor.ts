import { storeDir } from '../../base/store-dir.ts';
import type { SelectionOptions } from '../../configs/selection.ts';
import type { Check } from '../../setup/doctor/check.ts';
import { entryChecks } from '../../setup/doctor/entries.ts';
import { hookChecks } from '../../setup/doctor/hooks.ts';
import { pluginChecks } from '../../setup/doctor/plugins.ts';
import { ruleChecks, storeChecks } from '../../setup/doctor/store.ts';
import { storesInUse } from '../../setup/stores.ts';
import { renderChecks } from '../../views/checks.ts';
import { NO_CONFIG, selectConfigs, withConfigOptions } from '../config-options.ts';
import { defineCommand } from '../define.ts';

function doctor(options: SelectionOptions & { json?: boolean }): void {
  const selection = selectConfigs(options);
  const { configs, faults } = selection;
  const store = storeDir(options.store);
  const about = { place: 'Configs', subject: 'file' };
  const checks: Check[] = [
    ...(configs.length + faults.length === 0
      ? [{ ...about, status: 'note' as const, message: NO_CONFIG }]
      : []),
    ...faults.map((message): Check => ({ ...about, status: 'problem', message, fix: 'Correct the file.' })),
    ...hookChecks(selection),
    ...entryChecks(selection, store),
    ...pluginChecks(selection),
    ...storesInUse(selection).flatMap(storeChecks),
    ...ruleChecks(selection, store),
  ];
  if (checks.some(({ status }) => status === 'problem')) process.exitCode = 1;
  console.log(options.json ? JSON.stringify({ checks }, null, 2) : renderChecks(checks));
}

export const command = withConfigOptions(
  defineCommand(
    'doctor',
    'check that every server is logged, by a hook or a wrapper, and that the store works',
    ['doctor', 'doctor --client cursor --json'],
  ),
)
  .option('--json', 'print JSON')
  .action(doctor);
