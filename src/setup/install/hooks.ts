// Plans how our hook gets into each client's settings, and out again. Nothing here writes a file.

import { lstatSync } from 'node:fs';
import { UserError } from '../../base/errors.ts';
import { isSameJson, type JsonObject } from '../../base/json.ts';
import { otherThanDefault, storeDir } from '../../base/store-dir.ts';
import { type Document, newDocument } from '../../configs/document.ts';
import { type HookCommand, hookWords, serializeHookCommand } from '../../configs/hooks/command.ts';
import type { HookRegistration } from '../../configs/hooks/registration.ts';
import { addHook, findOurHandlers, removeHook } from '../../configs/hooks/settings.ts';
import { type ConfigSelection, selectedHooks } from '../../configs/selection.ts';
import type { Client, HookSettings } from '../../model/clients/client.ts';
import { opencodePlugin } from '../../model/clients/opencode-plugin.ts';
import { storeOfWrappers } from '../stores.ts';
import { readBackups } from './backups.ts';
import { launcher } from './launcher.ts';
import type { ChangeSummary, FileChange, FileEdit } from './plan.ts';
import type { InstallOptions } from './wrap-entry.ts';
import { readWriteFault } from './write.ts';

/** Settings are edited as values, together with the servers in the same file. A plugin is written whole. */
interface HookPlan {
  edits: FileEdit[];
  plugins: FileChange[];
}

interface HookInstallPlan extends HookPlan {
  /** The clients that will then run our hook. */
  hooked: Client[];
  notes: string[];
}

/** `--config` and `--server` are about servers, so they bring hooks along only if `--no-wrap` leaves nothing else. */
export function hooksToRegister(selection: ConfigSelection, { hooks, wrap, server }: InstallOptions) {
  if (hooks === false || server || (selection.named && wrap !== false)) return [];
  const selected = selectedHooks(selection);
  if (wrap === false && selection.named && selected.length === 0)
    throw new UserError(
      'no client keeps its hooks in that file. Choose a client with --client, and leave out --config.',
    );
  return selected;
}

function summaryOf({ client, hooks, command }: HookRegistration, next?: HookCommand): ChangeSummary {
  const [from, to] = [command, next].map((it) => (it ? serializeHookCommand(it) : '')) as [string, string];
  const title = hooks.settings
    ? `a hook before and after each MCP call of ${client.title}`
    : `a plugin that runs the hook before and after each MCP call of ${client.title}`;
  return { title, differences: [[from === to ? '' : from, to]], hookOf: client };
}

function editToAdd(registration: HookRegistration, settings: HookSettings, command: HookCommand): FileEdit {
  const { path, document = newDocument(path) } = registration;
  const apply = (value: JsonObject) => {
    addHook(value, settings, serializeHookCommand(command));
    const isSame = ['hooks', ...Object.keys(settings.required ?? {})].every((key) =>
      isSameJson(value[key], document.value[key]),
    );
    return isSame ? undefined : summaryOf(registration, command);
  };
  return { document, apply };
}

function pluginToWrite(registration: HookRegistration, command: HookCommand): FileChange[] {
  const { path, plugin: before } = registration;
  const after = opencodePlugin(hookWords(command));
  return before === after ? [] : [{ path, before, after, summaries: [summaryOf(registration, command)] }];
}

/** A hook keeps its store until it is given another. A new one joins its client's wrappers, so that a call is logged once. */
function chooseStore(
  { client, command }: HookRegistration,
  selection: ConfigSelection,
  options: InstallOptions,
): string | undefined {
  if (options.portable) return undefined;
  const given = otherThanDefault(storeDir(options.store));
  if (given || options.store) return given;
  return command ? command.store : otherThanDefault(storeDir(storeOfWrappers(selection, client)));
}

/** A hook's file that cannot be changed does not keep the servers from being wrapped. It only gets a note. */
export function planHookInstall(selection: ConfigSelection, options: InstallOptions): HookInstallPlan {
  const plan: HookInstallPlan = { edits: [], plugins: [], hooked: [], notes: [] };
  for (const registration of hooksToRegister(selection, options)) {
    const { client, hooks, path, switchedOff, narrowedTo } = registration;
    const fault = registration.fault ?? (registration.command ? undefined : readWriteFault(path));
    if (fault && options.wrap === false) throw new UserError(`${fault}\nNothing was changed.`);
    if (fault) {
      plan.notes.push(`${client.title} gets no hook: ${fault}`);
      continue;
    }
    if (switchedOff) plan.notes.push(`${client.title} runs no hook until you remove ${switchedOff}.`);
    else if (narrowedTo)
      plan.notes.push(`In ${path}, the hook runs only for the tools that match "${narrowedTo}".`);
    else plan.hooked.push(client);
    const command = {
      launcher: launcher(options.portable ?? false, []),
      client: client.id,
      store: chooseStore(registration, selection, options),
    };
    if (hooks.settings) plan.edits.push(editToAdd(registration, hooks.settings, command));
    else plan.plugins.push(...pluginToWrite(registration, command));
  }
  return plan;
}

/** The file as it last was without our hook. Undefined if `install` created it, or if no backup is left. */
function readValueBeforeHook(store: string, path: string): JsonObject | undefined {
  for (const { document } of readBackups(store, path))
    if (findOurHandlers(document.value).length === 0) return document.value;
  return undefined;
}

function editToRemove(registration: HookRegistration, document: Document, store: string): FileEdit {
  const original = readValueBeforeHook(store, document.path);
  const apply = (value: JsonObject) => {
    removeHook(value, original, registration.hooks.trustStep !== undefined);
    // A key that only our hook needed goes with it, unless a hook that the user has added since needs it too.
    const isUnused = isSameJson(value.hooks, original?.hooks);
    for (const key of Object.keys(registration.hooks.settings?.required ?? {}))
      if (isUnused && original?.[key] === undefined) delete value[key];
    return summaryOf(registration);
  };
  return { document, apply, removesEmptyFile: !original && !lstatSync(document.path).isSymbolicLink() };
}

export function planHookUninstall(
  registrations: HookRegistration[],
  backupStoreOf: (file: string) => string,
): HookPlan {
  const plan: HookPlan = { edits: [], plugins: [] };
  for (const registration of registrations.filter(({ command }) => command)) {
    const { path, document, plugin } = registration;
    if (document) plan.edits.push(editToRemove(registration, document, backupStoreOf(path)));
    else plan.plugins.push({ path, before: plugin, after: undefined, summaries: [summaryOf(registration)] });
  }
  return plan;
}
