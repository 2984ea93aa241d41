// The `install` command: plans the change, asks, and then backs up and replaces each config.
import { Option } from 'commander';
import { errorCode, UserError } from '../../base/errors.ts';
import { printable, shellWord } from '../../base/printable.ts';
import { storeDir } from '../../base/store-dir.ts';
import { type ConfigSelection, commandFor, isFromProject, loginCommandFor } from '../../configs/selection.ts';
import type { Server } from '../../configs/server.ts';
import { type Setup, setupsOf } from '../../configs/setups.ts';
import { saveBackup } from '../../setup/install/backups.ts';
import { type InstallOptions, planInstall, wrappable } from '../../setup/install/install.ts';
import { hasStaticCredential } from '../../setup/install/obstacles.ts';
import { isSearchedFor } from '../../setup/install/orphans.ts';
import type { FileChange, Plan } from '../../setup/install/plan.ts';
import { planPrefixes } from '../../setup/install/prefixing.ts';
import { readContent, replaceConfig } from '../../setup/install/write.ts';
import { recaller } from '../../setup/listing/recalled.ts';
import { adoptKeysOnly, writeArgsMode } from '../../store/settings.ts';
import { paragraph } from '../../views/terminal.ts';
import { agreeTo, type ConsentOptions, serversChanged, withConsentOptions } from '../apply-plan.ts';
import { NO_CONFIG, selectConfigs, withServerOptions } from '../config-options.ts';
import { defineCommand } from '../define.ts';
import { type ListingOptions, listTools, timeoutOption } from '../list-tools.ts';

const choosesPrefixes = ({ prefix }: InstallOptions) => prefix === 'auto' || prefix === 'all';

/** Returns the command that puts the backup back. */
function backUp(store: string, { config, content }: FileChange): string {
  try {
    const paths = [saveBackup(store, config.path, readContent(config), content), config.path];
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

/** The setups whose servers have to be started: all for a choice of prefixes, else only to learn a renamed server's tools. */
function setupsToList(
  selection: ConfigSelection,
  targets: Server[],
  options: InstallOptions & ConsentOptions,
): Setup[] {
  const unskipped = selection.servers.filter(({ name }) => !options.skip?.includes(name));
  const setups = setupsOf({ ...selection, servers: unskipped });
  // A malformed or repeated prefix is fatal before any server is started.
  const { prefixes } = planPrefixes(selection, targets, options.prefix, () => undefined);
  if (choosesPrefixes(options))
    return setups.filter(({ servers }) => servers.some((server) => targets.includes(server)));
  if (options.dryRun) return [];
  const recall = recaller(storeDir(options.store));
  const needsTools = (server: Server) =>
    prefixes.get(server) &&
    !server.prefix &&
    isSearchedFor(server) &&
    !isFromProject(selection, server) &&
    !recall(server);
  return setups
    .map((setup) => ({ ...setup, servers: setup.servers.filter(needsTools) }))
    .filter(({ servers }) => servers.length > 0);
}

async function install(options: InstallOptions & ConsentOptions & ListingOptions): Promise<void> {
  const selection = selectConfigs(options);
  const sorted = await wrappable(selection, options.dryRun === true && !choosesPrefixes(options));
  if (selection.configs.length === 0) {
    console.log(`Nothing to ${options.args ? 'wrap' : 'change'}: ${NO_CONFIG}`);
    return saveArgsMode(selection, options);
  }
  const setups = setupsToList(selection, sorted.targets, options);
  const listings = setups.length > 0 ? await listTools(selection, setups, options) : new Map();
  const plan = planInstall(selection, options, sorted, listings);
  const outcome = await agreeTo(plan, 'Not wrapped', options);
  if (outcome !== 'declined') saveArgsMode(selection, options);
  if (outcome !== 'agreed') return;

  const restores = plan.changes.map((change) => backUp(storeDir(options.store), change));
  for (const { config, content } of plan.changes) replaceConfig(config, content);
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
