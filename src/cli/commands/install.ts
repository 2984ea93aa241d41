// The `install` command: plans the change, asks, and then backs up and replaces each config.
import { Option } from 'commander';
import { distinct } from '../../base/collections.ts';
import { errorCode, errorMessage, UserError } from '../../base/errors.ts';
import { printable, shellWord } from '../../base/printable.ts';
import { storeDir } from '../../base/store-dir.ts';
import { warn } from '../../base/warn.ts';
import {
  type ConfigSelection,
  commandFor,
  isUnnamedProjectFile,
  loginCommandFor,
  selectedHooks,
} from '../../configs/selection.ts';
import { resolveStores } from '../../index/stores.ts';
import { saveBackup, saveCreatedPath } from '../../setup/install/backups.ts';
import { hasStaticCredential } from '../../setup/install/entry-checks.ts';
import { hooksToRegister } from '../../setup/install/hooks.ts';
import { planInstall } from '../../setup/install/install.ts';
import { changedHooks, changedServers, type FileChange, type Plan } from '../../setup/install/plan.ts';
import type { InstallOptions } from '../../setup/install/wrap-entry.ts';
import { firstMissingPath, writeChange } from '../../setup/install/write.ts';
import { storesInUse } from '../../setup/stores.ts';
import { adoptKeysOnly, type GuardMode, writeArgsMode, writeGuardMode } from '../../store/settings.ts';
import { paragraph } from '../../views/terminal.ts';
import { agreeTo, describeChanges } from '../apply-plan.ts';
import { catchUp } from '../catch-up.ts';
import { NO_CONFIG, selectConfigs, withServerOptions } from '../config-options.ts';
import { type ConsentOptions, withConsentOptions } from '../confirm.ts';
import { defineCommand } from '../define.ts';
import { type ListingOptions, listTools, timeoutOption } from '../list-tools.ts';

type Options = InstallOptions & ConsentOptions & ListingOptions & { guard?: GuardMode };

/** Returns the command that puts the file back as it was. */
function backUp(store: string, { path, before, after = '' }: FileChange): string {
  const isWindows = process.platform === 'win32';
  try {
    if (before === undefined) {
      saveCreatedPath(store, path, firstMissingPath(path));
      return `${isWindows ? 'del' : 'rm'} ${shellWord(path)}`;
    }
    const paths = [saveBackup(store, path, before, after), path];
    return `${isWindows ? 'copy' : 'cp'} ${paths.map(shellWord).join(' ')}`;
  } catch (error) {
    throw new UserError(
      `cannot keep a backup in ${store} (${errorCode(error)}), so nothing was changed. Make it writable, or use --store.`,
    );
  }
}

function howToUndo(
  plan: Plan,
  selection: ConfigSelection,
  options: InstallOptions,
  restores: string[],
): string[] {
  const wraps = changedServers(plan).some(({ wrapped }) => !wrapped);
  const registers = selection.hookRegistrations.some(
    ({ client, command }) => !command && changedHooks(plan).includes(client),
  );
  const done = describeChanges(
    plan,
    wraps ? 'Wrapped' : 'Updated',
    registers ? 'Added the hook to' : 'Updated the hook in',
  );
  const byHand = restores.map((command) => `  ${printable(command)}`);
  if (!wraps && !registers) return [paragraph(`${done} To undo it, copy the backup:`), ...byHand];
  // The command leaves alone what an earlier `install` added of the other kind.
  const hadHooks = selectedHooks(selection).some(({ command }) => command);
  const words = [
    'uninstall',
    ...(options.server?.map((name) => `--server ${shellWord(name)}`) ?? []),
    ...(wraps ? [] : ['--no-wrap']),
    ...(!registers && hadHooks && !options.server ? ['--no-hooks'] : []),
  ];
  const command = printable(commandFor(options, words.join(' ')));
  return [paragraph(`${done} To undo it, run:`), `  ${command}`, 'or put the files back by hand:', ...byHand];
}

function nextSteps(
  plan: Plan,
  { configs, pluginServers }: ConfigSelection,
  options: InstallOptions,
): string[] {
  // A remote server that was named has not been asked whether it needs a sign-in.
  const signingIn = changedServers(plan)
    .filter((server) => options.server && !server.wrapped && server.remote && !hasStaticCredential(server))
    .flatMap((server) => [
      `If ${server.name} needs a sign-in, run:`,
      `  ${loginCommandFor(server, storeDir(options.store))}`,
    ]);
  const trusting = changedHooks(plan).flatMap(({ title, hooks }) =>
    hooks?.trustStep ? paragraph(`${title} skips the hook until you trust it. ${hooks.trustStep}`) : [],
  );
  const hasServers = pluginServers.length > 0 || configs.some(({ entries }) => entries.length > 0);
  const checking = hasServers
    ? ['Next, restart the client and look for collisions:', `  ${commandFor(options, 'scan')}`]
    : ['Next, restart the client and check the result:', `  ${commandFor(options, 'doctor')}`];
  return ['', ...signingIn.map(printable), ...trusting, ...checking.map(printable)];
}

const GUARD_EFFECTS = {
  ask: 'asks you first when a write seems to go to the wrong server',
  off: 'stops a call only where one of your rules says so',
};

function describeSettings({ args, guard, dryRun, store: named }: Options): string[] {
  const lead = dryRun ? 'Without --dry-run,' : 'From now on';
  const kept =
    args === 'keys' ? 'no argument values, for any server or transcript' : 'a summary of the arguments';
  return [
    ...(guard ? [paragraph(`${lead} mcp-attrib ${GUARD_EFFECTS[guard]}.`)] : []),
    ...(args
      ? [paragraph(`The store ${storeDir(named)} ${dryRun ? 'would keep' : 'now keeps'} ${kept}.`)]
      : []),
    ...(args === 'keys' && !dryRun
      ? [
          'To remove the values that it already holds, run:',
          `  ${printable(commandFor({ store: named }, 'scrub'))}`,
        ]
      : []),
  ];
}

/** `--args` and `--guard` are settings of the store, so that hooks, wrappers and imports all follow them. */
async function saveSettings(selection: ConfigSelection, options: Options): Promise<void> {
  const { args, guard, dryRun } = options;
  const own = storeDir(options.store);
  // A project's file that the user did not name must not choose where anything is written.
  const servers = selection.servers.filter(({ config }) => !isUnnamedProjectFile(selection, config));
  const stores = options.store ? [own] : storesInUse({ ...selection, servers });
  const hasKeysOnly = selection.servers.some((server) => server.args === 'keys');
  for (const store of dryRun ? [] : stores) {
    try {
      if (args) writeArgsMode(store, args);
      else if (hasKeysOnly) adoptKeysOnly(store);
      if (guard) writeGuardMode(store, guard);
    } catch (error) {
      throw new UserError(
        `cannot write to ${store} (${errorCode(error)}), so nothing was changed. Make it writable, or use --store.`,
      );
    }
    // The habits in the log so far must be ready for the very first write.
    if (guard === 'ask') await catchUp(resolveStores([store])).catch((error) => warn(errorMessage(error)));
  }
  const lines = stores.flatMap((store) =>
    describeSettings({ ...options, store: store === own ? options.store : store }),
  );
  for (const line of distinct(lines)) console.log(line);
}

async function install(options: Options): Promise<void> {
  const selection = selectConfigs(options);
  const hasSettings = options.args ?? options.guard;
  if (selection.configs.length + selection.faults.length + hooksToRegister(selection, options).length === 0) {
    console.log(`Nothing to ${hasSettings ? 'wrap' : 'change'}: ${NO_CONFIG}`);
    return saveSettings(selection, options);
  }
  const plan = await planInstall(selection, options, (servers) => listTools(selection, servers, options));
  const outcome = await agreeTo(plan, 'Not wrapped', options, hasSettings && 'No config needs a change.');
  if (outcome !== 'declined') await saveSettings(selection, options);
  if (outcome !== 'agreed') return;

  const restores = plan.changes.map((change) => backUp(storeDir(options.store), change));
  for (const change of plan.changes) writeChange(change);
  console.log(
    [...howToUndo(plan, selection, options, restores), ...nextSteps(plan, selection, options)].join('\n'),
  );
}

export const command = withConsentOptions(
  withServerOptions(
    defineCommand(
      'install',
      "log every MCP call, through your clients' hooks and a wrapper around each server",
      [
        'install --dry-run',
        'install --guard ask',
        'install --client continue-cli --prefix auto',
        'install --config .mcp.json --portable --yes',
      ],
    ),
  ),
)
  .option('--no-hooks', 'only wrap servers, and register no hook')
  .addOption(
    new Option('--no-wrap', "only register hooks, and change no server's entry").conflicts([
      'server',
      'skip',
      'prefix',
      'onCollision',
      'sqlite',
    ]),
  )
  .addOption(
    new Option(
      '--prefix <which>',
      'prefix the tools of the servers that need it, of all that it can help, or of none',
    ).choices(['auto', 'all', 'none']),
  )
  .addOption(
    new Option('--guard <mode>', 'ask has you confirm a write that seems to go to the wrong server').choices([
      'off',
      'ask',
    ]),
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
