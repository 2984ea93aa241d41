import { planUninstall } from '../configs/changes/uninstall.ts';
import { replaceConfig } from '../configs/changes/write.ts';
import type { SelectionOptions } from '../configs/selection.ts';
import { storeDir } from '../log/store.ts';
import { paragraph, warn } from '../views/terminal.ts';
import { agreeTo, type ConsentOptions, serversChanged, withConsentOptions } from './apply-plan.ts';
import { selectConfigs, withServerOptions } from './config-options.ts';
import { defineCommand } from './define.ts';

async function uninstall(options: SelectionOptions & ConsentOptions): Promise<void> {
  const selection = selectConfigs(options);
  // One broken file must not keep the wrapper in the others.
  for (const fault of selection.faults) warn(fault);
  if (selection.faults.length > 0) process.exitCode = 2;
  const plan = planUninstall(selection);
  if (!(await agreeTo(plan, 'Still wrapped', options))) return;
  for (const { config, content } of plan.changes) replaceConfig(config, content);
  console.log(
    paragraph(
      `Unwrapped ${serversChanged(plan)}. Restart the client. The log is still in ${storeDir(options.store)}`,
    ),
  );
}

export const command = withConsentOptions(
  withServerOptions(
    defineCommand('uninstall', "take the wrapper out of your clients' configs", [
      'uninstall',
      'uninstall --config .mcp.json --server github --yes',
    ]),
  ),
).action(uninstall);
