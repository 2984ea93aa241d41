// How the calls to each of the user's servers are logged, and what would get the others logged. Reports show this.
import { loadConfigs } from '../configs/configured.ts';
import { isSameFile } from '../configs/discover.ts';
import { isRestricted, readHookRegistrations } from '../configs/hooks/registration.ts';
import { flagValue } from '../configs/launch.ts';
import { type ConfigSelection, commandFor, loadSelection } from '../configs/selection.ts';
import { type ConfiguredServer, canRun } from '../configs/server.ts';
import { commandToHook, hookStateOf } from './doctor/hooks.ts';
import { reasonToLeave } from './install/blockers.ts';
import { hasStaticCredential } from './install/entry-checks.ts';

/** A plain `install` wraps a remote server with no credential only if that server turns out to need no sign-in. */
const isSureToBeWrapped = (server: ConfiguredServer, selection: ConfigSelection) =>
  !reasonToLeave(server, selection) && (!server.remote || hasStaticCredential(server));

function entriesOf(selection: ConfigSelection) {
  const { servers, pluginServers, faults, options } = selection;
  const entryOf = (server: ConfiguredServer, fromPlugin: boolean) => {
    const { name, client, project, wrapped, disabled } = server;
    const hookState = hookStateOf(server, selection);
    const hooked = hookState === 'logging';
    const findCommand = () =>
      !fromPlugin && isSureToBeWrapped(server, selection)
        ? commandFor(faults.length > 0 ? { config: [server.source] } : options, 'install')
        : commandToHook(server, selection);
    // `doctor` says why a hook that is registered does not run.
    const findStep = () => (hookState ? 'mcp-attrib doctor' : findCommand());
    const installCommand = wrapped || hooked || disabled ? undefined : findStep();
    const loggedAs = flagValue(server.wrapping, '--name');
    const awaitsTrust = hookState === 'untrusted';
    return {
      name,
      client,
      project,
      wrapped,
      hooked,
      awaitsTrust,
      disabled,
      fromPlugin,
      loggedAs,
      installCommand,
    };
  };
  return [
    ...servers.filter(canRun).map((server) => entryOf(server, false)),
    ...pluginServers.filter(({ hiddenBy }) => !hiddenBy).map((server) => entryOf(server, true)),
  ];
}

/** The servers in the user's configs and plugins, and those in `files`. What cannot be read is left out. */
export function readServerEntries(files: string[]) {
  try {
    const own = loadSelection({});
    const others = files.filter((file) => !own.configs.some(({ path }) => isSameFile(path, file)));
    const named = others.map((file) => ({
      ...own,
      ...loadConfigs({ files: [file] }),
      pluginServers: [],
      options: { config: [file] },
    }));
    return [own, ...named].flatMap(entriesOf);
  } catch {
    // The working directory may have been removed.
    return [];
  }
}

/** By client: whether it has our hook, or would get it from `install`. Any other client is absent. */
export const readHookStates = () =>
  new Map(
    readHookRegistrations()
      .filter((one) => one.isOnMachine && !isRestricted(one) && !one.fault)
      .map(({ client, command }) => [client.id, command ? 'registered' : 'available'] as const),
  );
