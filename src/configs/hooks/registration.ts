// Reads whether our hook is registered in each client, and whether the client will run it.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { errorMessage } from '../../base/errors.ts';
import { asArray, tryParseJson } from '../../base/json.ts';
import type { Client, Hooks } from '../../model/clients/client.ts';
import { clients } from '../../model/clients/index.ts';
import { currentMachine, discoverConfigs, existingFiles } from '../discover.ts';
import { type Document, readDocument, readObject, readText, tryReadDocument } from '../document.ts';
import type { ConfiguredServer } from '../server.ts';
import { readIsTrusted } from './codex-trust.ts';
import { type HookCommand, hookCommandOf } from './command.ts';
import { findNarrowerMatcher, findObstacle, findOurHandlers } from './settings.ts';

const MAX_PLUGIN_BYTES = 1 << 20;

export interface HookRegistration {
  client: Client;
  hooks: Hooks;
  path: string;
  isOnMachine: boolean;
  /** The settings file, if the client has one and it exists. */
  document?: Document;
  /** The text of the plugin, if the client takes one and it exists. */
  plugin?: string;
  /** Why the file cannot be read, or cannot take the hook. */
  fault?: string;
  /** Absent if the hook is not registered. */
  command?: HookCommand;
  /** The events that the hook needs and is not registered for. */
  missingEvents: string[];
  /** The setting that turns off all of the client's hooks, and its file. */
  switchedOff?: string;
  /** A matcher that the user has put in the place of ours, so that the hook may miss calls. */
  narrowedTo?: string;
  /** The client waits for the user to trust the hook. */
  isUntrusted?: boolean;
}

/** The command that our plugin runs. Undefined for any other text. */
export function commandInPlugin(text: string): HookCommand | undefined {
  const words = tryParseJson(/^const COMMAND = (.*);\r?$/m.exec(text)?.[1] ?? '');
  return hookCommandOf(asArray(words).map(String));
}

function readHookFile(
  path: string,
  { settings, trustStep }: Hooks,
): Pick<
  HookRegistration,
  'document' | 'plugin' | 'fault' | 'command' | 'missingEvents' | 'narrowedTo' | 'isUntrusted'
> {
  if (!settings) {
    const plugin = readText(path, MAX_PLUGIN_BYTES);
    const command = commandInPlugin(plugin);
    const fault = command ? undefined : `${path} was not written by mcp-attrib. Give it another name.`;
    return { plugin, command, fault, missingEvents: [] };
  }
  const document = readDocument(path);
  const handlers = findOurHandlers(document.value);
  const obstacle = findObstacle(document, settings);
  return {
    document,
    fault: obstacle && `in ${path}, ${obstacle}. Correct it and run this again.`,
    command: handlers[0]?.command,
    missingEvents: settings.events.filter((wanted) => !handlers.some(({ event }) => event === wanted)),
    narrowedTo: findNarrowerMatcher(handlers, settings),
    isUntrusted: trustStep !== undefined && !readIsTrusted(path, handlers),
  };
}

function readSwitch(client: Client, { settings }: Hooks, path: string, project: string): string | undefined {
  if (!settings?.switchedOff) return undefined;
  const hasComments = (text: string) => text !== '' && tryParseJson(text) === undefined;
  if (settings.isStrictJson && hasComments(tryReadDocument(path)?.text.trim() ?? ''))
    return `the comments or trailing commas in ${path}`;
  const others = settings.otherFiles?.(currentMachine(), project).flatMap(existingFiles) ?? [];
  for (const file of [path, ...discoverConfigs(project, [client]), ...others]) {
    const setting = settings.switchedOff(readObject(file), file);
    if (setting) return `${setting} in ${file}`;
  }
  return undefined;
}

function readRegistration(client: Client, hooks: Hooks, project: string, file?: string): HookRegistration {
  const machine = currentMachine();
  const path = resolve(file ?? hooks.file(machine));
  const configs = client.layout?.userFiles(machine).flatMap(existingFiles) ?? [];
  const switchedOff = readSwitch(client, hooks, path, project);
  const isOnMachine = configs.length > 0 || hooks.traces(machine).some(existsSync);
  const absent = { client, hooks, path, isOnMachine, switchedOff, missingEvents: [] };
  try {
    return existsSync(path) ? { ...absent, ...readHookFile(path, hooks) } : absent;
  } catch (error) {
    return { ...absent, fault: errorMessage(error) };
  }
}

/** One for each client that has hooks, whether or not ours is registered in it. A `project` may turn it off. */
export const readHookRegistrations = (project = currentMachine().home): HookRegistration[] =>
  clients.flatMap((client) => (client.hooks ? readRegistration(client, client.hooks, project) : []));

/** Our hook in a file where its client does not look now, as under another `CLAUDE_CONFIG_DIR`. */
export function readRegistrationIn(file: string): HookRegistration | undefined {
  const ours = findOurHandlers(readObject(file))[0]?.command;
  const client = clients.find(({ id }) => id === ours?.client);
  return client?.hooks && readRegistration(client, client.hooks, currentMachine().home, file);
}

/** Whether a setting of the user's keeps some or all calls from the hook. `install` leaves those as they are. */
export const isRestricted = ({ switchedOff, narrowedTo }: HookRegistration) =>
  Boolean(switchedOff ?? narrowedTo);

/** The clients that run our hook for every call. */
export const hookedClients = (registrations: HookRegistration[]): Client[] =>
  registrations.flatMap((one) => (one.command && !isRestricted(one) ? one.client : []));

/** A hook sees a server's calls only if every client that loads the server has one. */
export const isSeenByHook = ({ readers }: ConfiguredServer, hooked: Client[]) =>
  readers.every((client) => hooked.includes(client));
