import { Option } from 'commander';
import { saveBackup } from '../configs/changes/backups.ts';
import { type InstallOptions, planInstall, wrappable } from '../configs/changes/install.ts';
import { hasStaticCredential } from '../configs/changes/obstacles.ts';
import type { FileChange, Plan } from '../configs/changes/plan.ts';
import { planPrefixes } from '../configs/changes/prefixing.ts';
import { contentOf, replaceConfig } from '../configs/changes/write.ts';
import { commandFor, loginCommandFor } from '../configs/selection.ts';
import { setupsOf } from '../configs/setups.ts';
import { storeDir } from '../log/store.ts';
import { printable, shellWord } from '../record/printable.ts';
import { codeOf, UserError } from '../user-error.ts';
import { agreeTo, type ConsentOptions, serversChanged, withConsentOptions } from './apply-plan.ts';
import { NO_CONFIG, selectConfigs, withServerOptions } from './config-options.ts';
import { defineCommand } from './define.ts';
import { type ListingOptions, listTools, timeoutOption } from './list-tools.ts';

/** Returns the command that puts the backup back. */
function backUp(store: string, { config, content }: FileChange): string {
  try {
    const paths = [saveBackup(store, config.path, contentOf(config), content), config.path];
    return process.platform === 'win32'
      ? `copy "${paths.join('" "')}"`
      : `cp ${paths.map(shellWord).join(' ')}`;
  } catch (error) {
    throw new UserError(
      `cannot keep a backup in ${store} (${codeOf(error)}), so nothing was changed. Make it writable, or use --store.`,
    );
  }
}

function nextSteps(plan: Plan, options: InstallOptions, restores: string[]): string[] {
  const fresh = plan.changes
    .flatMap(({ entries }) => entries.map(({ server }) => server))
    .filter(({ wrapped }) => !wrapped);
  const named = options.server?.map((name) => ` --server ${shellWord(name)}`).join('') ?? '';
  const undoing =
    fresh.length > 0
      ? [
          `Wrapped ${serversChanged(plan)}. To undo it, run:`,
          `  ${commandFor(options, `uninstall${named}`)}`,
          'or copy the backup:',
        ]
      : [`Updated ${serversChanged(plan)}. To undo it, copy the backup:`];
  // A remote server that was named has not been asked whether it needs one.
  const signingIn = fresh
    .filter((server) => named && server.remote && !hasStaticCredential(server))
    .flatMap((server) => [
      `If ${server.name} needs a sign-in, run:`,
      `  ${loginCommandFor(server, storeDir(options.store))}`,
    ]);
  return [
    ...undoing,
    ...restores.map((command) => `  ${command}`),
    ...signingIn,
    'Next, restart the client and look for collisions:',
    `  ${commandFor(options, 'scan')}`,
  ];
}

async function install(options: InstallOptions & ConsentOptions & ListingOptions): Promise<void> {
  const selection = selectConfigs(options);
  const needsTools = options.prefix === 'auto' || options.prefix === 'all';
  const sorted = await wrappable(selection, options.dryRun === true && !needsTools);
  if (selection.configs.length === 0) return console.log(`Nothing to change: ${NO_CONFIG}`);
  const unskipped = selection.servers.filter(({ name }) => !options.skip?.includes(name));
  const setups = setupsOf({ ...selection, servers: unskipped }).filter(({ servers }) =>
    servers.some((server) => sorted.targets.includes(server)),
  );
  // A malformed or repeated prefix is fatal before any server is started.
  planPrefixes(selection, sorted.targets, options.prefix, () => undefined);
  const listings = needsTools ? await listTools(selection, setups, options) : new Map();
  const plan = planInstall(selection, options, sorted, listings);
  if (!(await agreeTo(plan, 'Not wrapped', options))) return;

  const restores = plan.changes.map((change) => backUp(storeDir(options.store), change));
  for (const { config, content } of plan.changes) replaceConfig(config, content);
  console.log(nextSteps(plan, options, restores).map(printable).join('\n'));
}

export const command = withConsentOptions(
  withServerOptions(
    defineCommand('install', "wrap the servers in your clients' configs, so that their calls are logged", [
      'install --dry-run',
      'install --client claude-desktop --prefix auto',
      'install --config .mcp.json --portable --yes',
    ]),
  ),
)
  .addOption(
    new Option(
      '--prefix <which>',
      'prefix the tools of the servers that need it, of all, or of none',
    ).choices(['auto', 'all', 'none']),
  )
  .option('--portable', 'write the bare command and no path of this machine, for a team')
  .addOption(
    new Option('--on-collision <mode>', 'what the wrappers do about a collision').choices(['warn', 'block']),
  )
  .addOption(new Option('--args <mode>', 'keys logs no argument values').choices(['summary', 'keys']))
  .option('--sqlite', 'have the wrappers keep attrib.db up to date')
  .addOption(timeoutOption())
  .action(install);
