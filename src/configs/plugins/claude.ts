// Claude Code's plugins and connectors, and Claude Desktop's extensions.

import { basename, dirname } from 'node:path';
import { asArray, asObject, asString } from '../../base/json.ts';
import { claudeCode, claudeFolder } from '../../model/clients/claude-code.ts';
import type { Machine } from '../../model/clients/client.ts';
import { desktopFolders } from '../../model/clients/folders.ts';
import { isWithin } from '../../model/project.ts';
import { existingFiles, projectFolders } from '../discover.ts';
import { readObject } from '../document.ts';
import { mapEntries, type Plugin, readPlugin } from './plugin.ts';

function readPlugins(machine: Machine, cwd: string): Plugin[] {
  const home = claudeFolder(machine);
  const settings = [
    `${home}/settings.json`,
    ...projectFolders(cwd)
      .reverse()
      .flatMap((folder) => [`${folder}/.claude/settings.json`, `${folder}/.claude/settings.local.json`]),
  ];
  const enabled = Object.assign({}, ...settings.map((file) => asObject(readObject(file).enabledPlugins)));
  const installed = asObject(readObject(`${home}/plugins/installed_plugins.json`).plugins);
  return Object.entries(installed).flatMap(([id, copies]) => {
    const copy = [copies]
      .flat()
      .map(asObject)
      .findLast(({ projectPath }) => isWithin(cwd, asString(projectPath)));
    const folder = asString(copy?.installPath);
    if (!folder || !enabled[id]) return [];
    const plugin = readPlugin(id.replace(/@[^@]*$/, ''), folder, '.claude-plugin/plugin.json');
    return {
      ...plugin,
      entries: mapEntries(plugin.entries, (key, entry) => [`plugin:${plugin.name}:${key}`, entry]),
    };
  });
}

/** Connectors belong to the user's account. Only their names are kept on this machine. */
function readConnectors(machine: Machine): Plugin[] {
  return (claudeCode.layout?.userFiles(machine) ?? []).flatMap((source) =>
    asArray(readObject(source).claudeAiMcpEverConnected).flatMap((name): Plugin[] =>
      typeof name === 'string' ? [{ kind: 'connector', name, source, entries: { [name]: {} } }] : [],
    ),
  );
}

export const readClaudeCodePlugins = (machine: Machine, cwd: string) => [
  ...readPlugins(machine, cwd),
  ...readConnectors(machine),
];

/** Desktop encrypts an extension's settings, so nothing else can start its server. */
export function readDesktopExtensions(machine: Machine): Plugin[] {
  return desktopFolders(machine)
    .flatMap((folder) => existingFiles(`${folder}/Claude Extensions/*/manifest.json`))
    .flatMap((source): Plugin[] => {
      const id = basename(dirname(source));
      if (readObject(`${dirname(dirname(source))} Settings/${id}.json`).isEnabled === false) return [];
      const manifest = readObject(source);
      const name = asString(manifest.display_name) ?? asString(manifest.name) ?? id;
      return [{ kind: 'extension', name, source, entries: { [name]: {} } }];
    });
}
