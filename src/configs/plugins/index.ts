// The servers that a client has from plugins, extensions and connectors. They are shown, and never wrapped.

import { basename, resolve } from 'node:path';
import { asObject } from '../../base/json.ts';
import type { Client, Machine } from '../../model/clients/client.ts';
import { copilotFolder } from '../../model/clients/copilot-cli.ts';
import { geminiFolder } from '../../model/clients/gemini.ts';
import { qwenFolder } from '../../model/clients/qwen.ts';
import type { ConfigFile } from '../config-file.ts';
import type { LoadedConfigs } from '../configured.ts';
import { currentMachine, existingFiles } from '../discover.ts';
import { json } from '../formats/json.ts';
import { type ConfiguredServer, canRun, readSwitches, serverOf } from '../server.ts';
import { readClaudeCodePlugins, readDesktopExtensions } from './claude.ts';
import { readCodexPlugins } from './codex.ts';
import { readExtensions } from './gemini.ts';
import { type Plugin, readPlugin } from './plugin.ts';

export interface PluginServer extends ConfiguredServer {
  provider: Pick<Plugin, 'kind' | 'name'>;
  /** The configured entry that makes the client leave this server out. */
  hiddenBy?: ConfiguredServer;
  /** It is left out only because that entry has the same command or URL, which wrapping would change. */
  hiddenByLaunch?: boolean;
  /** The wrapped entry that starts the same server, and so hid this one before it was wrapped. */
  revealedBy?: ConfiguredServer;
}

const readCopilotPlugins = (machine: Machine) =>
  existingFiles(`${copilotFolder(machine)}/installed-plugins/*/*`).map((folder) =>
    readPlugin(basename(folder), folder, 'plugin.json'),
  );

const READERS: Record<string, (machine: Machine, cwd: string) => Plugin[]> = {
  'claude-code': readClaudeCodePlugins,
  'claude-desktop': readDesktopExtensions,
  codex: readCodexPlugins,
  'copilot-cli': readCopilotPlugins,
  gemini: (machine, cwd) => readExtensions('gemini', geminiFolder(machine), cwd),
  qwen: (machine, cwd) => readExtensions('qwen', qwenFolder(machine), cwd),
};

function serversOf({ kind, name, source, entries }: Plugin, client: Client, cwd: string): PluginServer[] {
  const { layout } = client;
  if (!layout) return [];
  const document = { path: resolve(source), format: json, bom: '', text: '', value: {} };
  const config: ConfigFile = {
    ...document,
    clients: [client],
    usualClients: [client],
    layout,
    entries: [],
    unread: [],
  };
  return Object.entries(entries).map(([key, value]) => ({
    ...serverOf(config, { name: key, path: [key], value: asObject(value) }, cwd),
    provider: { kind, name },
  }));
}

const launchKey = ({ command, url }: ConfiguredServer) => JSON.stringify(url ?? command);

function besideConfigured(
  server: PluginServer,
  client: Client,
  configured: ConfiguredServer[],
): PluginServer {
  const sameKey = configured.find(({ name }) => name === server.name);
  if (sameKey) return { ...server, hiddenBy: sameKey };
  if (!client.layout?.hidesDuplicates || !canRun(server)) return server;
  const alike = configured.filter((other) => !other.disabled && launchKey(other) === launchKey(server));
  const hiddenBy = alike.find(({ wrapped }) => !wrapped);
  return hiddenBy ? { ...server, hiddenBy, hiddenByLaunch: true } : { ...server, revealedBy: alike[0] };
}

/** What these clients have at `cwd` besides their configured servers. It starts nothing. */
export function readPluginServers(
  clients: Client[],
  { configs, servers, cwd }: LoadedConfigs,
): PluginServer[] {
  return clients.flatMap((client) => {
    const plugins = READERS[client.id]?.(currentMachine(), cwd) ?? [];
    const isOff = readSwitches(client, configs, cwd);
    const own = servers.filter(({ readers }) => readers.includes(client));
    return plugins
      .flatMap((plugin) => serversOf(plugin, client, cwd))
      .filter(({ name, disabled }) => !disabled && !isOff(name))
      .map((server) => besideConfigured(server, client, own));
  });
}
