// Codex's plugins. Its config turns each on, and its cache holds a folder for each version.

import { statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { asObject, asString } from '../../base/json.ts';
import type { Machine } from '../../model/clients/client.ts';
import { codexFolder } from '../../model/clients/codex.ts';
import { existingFiles } from '../discover.ts';
import { readObject } from '../document.ts';
import { mapEntries, type Plugin, readPlugin } from './plugin.ts';

const MANIFEST = '.codex-plugin/plugin.json';

export function readCodexPlugins(machine: Machine): Plugin[] {
  const home = codexFolder(machine);
  return Object.entries(asObject(readObject(`${home}/config.toml`).plugins)).flatMap(([id, settings]) => {
    const { enabled, mcp_servers } = asObject(settings);
    const [name = id, market] = id.split('@');
    const [newest] = existingFiles(`${home}/plugins/cache/${market}/${name}/*/${MANIFEST}`).sort(
      (a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs,
    );
    if (!newest || enabled === false) return [];
    const folder = dirname(dirname(newest));
    const plugin = readPlugin(name, folder, MANIFEST);
    const entries = mapEntries(plugin.entries, (key, entry) => {
      const cwd = asString(entry.cwd);
      return [
        key,
        { ...entry, ...(cwd && { cwd: resolve(folder, cwd) }), ...asObject(asObject(mcp_servers)[key]) },
      ];
    });
    return { ...plugin, entries };
  });
}
