// The checks of `doctor` for each client's hook: whether it is registered, can start, and will be run.
import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { storeDir } from '../../base/store-dir.ts';
import { listOf } from '../../base/wording.ts';
import type { HookCommand } from '../../configs/hooks/command.ts';
import {
  type HookRegistration,
  hookedClients,
  isRestricted,
  isSeenByHook,
} from '../../configs/hooks/registration.ts';
import { type ConfigSelection, commandFor, selectedHooks } from '../../configs/selection.ts';
import type { ConfiguredServer } from '../../configs/server.ts';
import { onPath } from '../install/launcher.ts';
import type { Check, Diagnosis } from './check.ts';

/** What running `install` again would mend. */
function outdated({ client, missingEvents }: HookRegistration, command: HookCommand): string | undefined {
  const gone = command.launcher.find((word, index) =>
    isAbsolute(word) ? !existsSync(word) : index === 0 && onPath(word).length === 0,
  );
  if (gone) return `it cannot start: ${gone} was not found`;
  if (command.client !== client.id) return `it is set up for the client "${command.client}"`;
  return missingEvents.length > 0 ? `it is not registered for ${listOf(missingEvents)}` : undefined;
}

const registerCommand = ({ client }: HookRegistration, { options }: ConfigSelection) =>
  commandFor({ client: client.id, store: options.store }, 'install --no-wrap');

function diagnose(registration: HookRegistration, selection: ConfigSelection): Diagnosis {
  const { client, hooks, fault, command, switchedOff, narrowedTo, isUntrusted } = registration;
  const fix = `Run: ${registerCommand(registration, selection)}`;
  if (fault) return { status: 'problem', message: fault, fix: 'Correct the file.' };
  if (!command)
    return { status: 'note', message: 'not registered, so only calls to wrapped servers are logged', fix };
  const stale = outdated(registration, command);
  if (stale) return { status: 'problem', message: stale, fix };
  if (switchedOff)
    return {
      status: 'note',
      message: `registered, but ${client.title} runs no hooks`,
      fix: `Remove ${switchedOff}.`,
    };
  if (narrowedTo)
    return {
      status: 'note',
      message: `registered, but only for the tools that match "${narrowedTo}"`,
      fix: `To log every call, remove the hook from the file and run: ${registerCommand(registration, selection)}`,
    };
  if (isUntrusted)
    return {
      status: 'note',
      message: `registered, but ${client.title} skips it until you trust it`,
      fix: hooks.trustStep,
    };
  const isElsewhere = command.store && storeDir(command.store) !== storeDir(selection.options.store);
  const where = isElsewhere ? `, and logs to ${command.store}` : '';
  return { status: 'ok', message: `registered for every MCP call of ${client.title}${where}` };
}

export const hookChecks = (selection: ConfigSelection): Check[] =>
  selectedHooks(selection)
    // Where the hook's file is also a config, its fault has been reported already.
    .filter(({ fault }) => !fault || !selection.faults.includes(fault))
    .map((registration) => ({
      place: registration.path,
      subject: 'hook',
      ...diagnose(registration, selection),
    }));

const registrationsFor = ({ readers }: ConfiguredServer, { hookRegistrations }: ConfigSelection) =>
  hookRegistrations.filter(({ client }) => readers.includes(client));

/** Whether a hook logs the server's calls now. In the other states it is registered, and its own check has the fix. */
export function hookStateOf(
  server: ConfiguredServer,
  selection: ConfigSelection,
): 'logging' | 'outdated' | 'untrusted' | undefined {
  const registrations = registrationsFor(server, selection);
  if (!isSeenByHook(server, hookedClients(registrations))) return undefined;
  if (registrations.some((one) => outdated(one, one.command as HookCommand))) return 'outdated';
  return registrations.some(({ isUntrusted }) => isUntrusted) ? 'untrusted' : 'logging';
}

const NOT_RUNNING = { status: 'note', message: 'left to the hook, which does not run yet' } as const;

export const HOOK_MESSAGES = {
  logging: { status: 'ok', message: 'logged by the hook' },
  outdated: NOT_RUNNING,
  untrusted: NOT_RUNNING,
} as const;

/** The command after which a hook logs the server's calls, if all of its clients can have one. */
export function commandToHook(server: ConfiguredServer, selection: ConfigSelection): string | undefined {
  const possible = registrationsFor(server, selection).filter((one) => !isRestricted(one) && !one.fault);
  const [first, ...others] = possible.filter(({ command }) => !command);
  if (!first || possible.length < server.readers.length) return undefined;
  return others.length === 0
    ? registerCommand(first, selection)
    : commandFor({ store: selection.options.store }, 'install --no-wrap');
}

export const seenBy = (server: ConfiguredServer, selection: ConfigSelection): Check['seen_by'] => [
  ...(server.wrapped ? (['wire'] as const) : []),
  ...(hookStateOf(server, selection) === 'logging' ? (['hook'] as const) : []),
];
