// The extensions of Gemini CLI, and of Qwen Code, which keeps them in the same way under its own name.

import { existsSync } from 'node:fs';
import { basename, resolve, sep } from 'node:path';
import { matchesGlob } from '../../base/glob.ts';
import { asArray, asObject, asString } from '../../base/json.ts';
import { existingFiles } from '../discover.ts';
import { readObject } from '../document.ts';
import { fillIn, mapEntries, type Plugin } from './plugin.ts';

/** Each rule is a pattern of folders, which turns the extension off if it starts with `!`. The last that fits wins. */
function isEnabledIn(cwd: string, rules: string[]): boolean {
  const folder = `${cwd.replaceAll('\\', '/').replace(/^\/?/, '/')}/`;
  return !rules.findLast((rule) => matchesGlob(rule.replace(/^!/, ''), folder))?.startsWith('!');
}

export function readExtensions(brand: 'gemini' | 'qwen', home: string, cwd: string): Plugin[] {
  const enablement = readObject(`${home}/extensions/extension-enablement.json`);
  return existingFiles(`${home}/extensions/*`).flatMap((installed): Plugin[] => {
    const { type, source: linked } = readObject(`${installed}/.${brand}-extension-install.json`);
    const folder = (type === 'link' && asString(linked)) || installed;
    const source = resolve(folder, `${brand}-extension.json`);
    if (!existsSync(source)) return [];
    const manifest = readObject(source);
    const name = asString(manifest.name) ?? basename(installed);
    if (!isEnabledIn(cwd, asArray(asObject(enablement[name]).overrides).map(String))) return [];
    const variables = { extensionPath: folder, workspacePath: cwd, pathSeparator: sep, '/': sep };
    const entries = mapEntries(asObject(manifest.mcpServers), (key, entry) => [
      key,
      fillIn(entry, variables),
    ]);
    return [{ kind: 'extension', name, source, entries }];
  });
}
