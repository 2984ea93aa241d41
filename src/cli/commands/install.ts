// The `install` command: plans the change, asks, and then backs up and replaces each config.
import { Option } from 'commander';
import { errorCode, UserError } from '../../base/errors.ts';
import { printable, shellWord } from '../../base/printable.ts';
import { storeDir } from '../../base/store-dir.ts';
import { type ConfigSelection, commandFor, loginCommandFor } from '../../configs/selection.ts';
import { saveBackup } from '../../setup/install/backups.ts';
import { hasStaticCredential } from '../../setup/install/entry-checks.ts';
import { planInstall } from '../../setup/install/install.ts';
import { changedServers, type FileChange, type Plan } from '../../setup/install/plan.ts';
import type { InstallOptions } from '../../setup/install/wrap-entry.ts';
import { contentOf, replaceConfig } from '../../setup/install/write.ts';
import { adoptKeysOnly, writeArgsMode } from '../../store/settings.ts';
import { paragraph } from '../../views/terminal.ts';
import { agreeTo, type ConsentOptions, serversChanged, withConsentOptions } from '../apply-plan.ts';
import { NO_CONFIG, selectConfigs, withServerOptions } from '../config-options.ts';
import { defineCommand } from '../define.ts';
import { type ListingOptions, listTools, timeoutOption } from '../list-tools.ts';

/** Returns the command that puts the backup back. */
function backUp(store: string, { document, content }: FileChange): string {
  try {
    const paths = [saveBackup(store, document.path, contentOf(document), content), document.path];
    return process.platform === 'win32'
      ? `copy "${paths.join('" "')}"`
      : `cp ${paths.map(shellWord).join(' ')}`;
  } catch (error) {
    throw new UserError(
      `cannot keep a backup in ${store} (${errorCode(error)}), so nothing was changed. Make it writable, or use --store.`,
    );
  }
}

function nextSteps(plan: Plan, options: InstallOptions, restores: string[]): string[] {
  const fresh = changedServers(plan).filter(({ wrapped }) => !wrapped);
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

/** `--args` is a setting of the store, so it also holds for transcripts and for servers that are not wrapped. */
function saveArgsMode(
  { servers }: ConfigSelection,
  { args, dryRun, store: named }: InstallOptions & ConsentOptions,
): void {
  const store = storeDir(named);
  try {
    if (args && !dryRun) writeArgsMode(store, args);
    else if (!dryRun && servers.some((server) => server.args === 'keys')) adoptKeysOnly(store);
  } catch (error) {
    throw new UserError(
      `cannot write to ${store} (${errorCode(error)}), so nothing was changed. Make it writable, or use --store.`,
    );
  }
  if (!args) return;
  const kept =
    args === 'keys' ? 'no argument values, for any server or transcript' : 'a summary of the arguments';
  console.log(paragraph(`The store ${store} ${dryRun ? 'would keep' : 'now keeps'} ${kept}.`));
  if (args === 'keys' && !dryRun)
    console.log(
      `To remove the values that it already holds, run:\n  ${printable(commandFor({ store: named }, 'scrub'))}`,
    );
}

async function install(options: InstallOptions & ConsentOptions & ListingOptions): Promise<void> {
  const selection = selectConfigs(options);
  if (selection.configs.length + selection.faults.length === 0) {
    console.log(`Nothing to ${options.args ? 'wrap' : 'change'}: ${NO_CONFIG}`);
    return saveArgsMode(selection, options);
  }
  const plan = await planInstall(selection, options, (servers) => listTools(selection, servers, options));
  const outcome = await agreeTo(plan, 'Not wrapped', options);
  if (outcome !== 'declined') saveArgsMode(selection, options);
  if (outcome !== 'agreed') return;

  const restores = plan.changes.map((change) => backUp(storeDir(options.store), change));
  for (const { document, content } of plan.changes) replaceConfig(document, content);
  console.log(nextSteps(plan, options, restores).map(printable).join('\n'));
}

export const command = withConsentOptions(
  withServerOptions(
    defineCommand('install', "wrap the servers in your clients' configs, so that their calls are logged", [
      'install --dry-run',
      'install --client continue-cli --prefix auto',
      'install --config .mcp.json --portable --yes',
    ]),
  ),
)
  .addOption(
    new Option(
      '--prefix <which>',
      'prefix the tools of the servers that need it, of all that it can help, or of none',
    ).choices(['auto', 'all', 'none']),
  )
  .option('--portable', 'write the bare command and no path of this machine, for a team')
  .addOption(
    new Option('--on-collision <mode>', 'what the wrappers do about a collision').choices(['warn', 'block']),
  )
  .addOption(
    new Option('--args <mode>', 'keys has the store keep no argument values, from any source').choices([
      'summary',
      'keys',
    ]),
  )
  .option('--sqlite', 'have the wrappers keep attrib.db up to date')
  .addOption(timeoutOption())
  .action(install);
