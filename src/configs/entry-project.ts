// Claude Code keeps entries for each project inside the user's own config, so the file alone does not say which
// server a wrapper is. The wrapper reads this itself, without the other config code, to start quickly.
import { basename } from 'node:path';
import { tryReadJson } from '../base/files.ts';
import { asObject } from '../base/json.ts';
import { isWithin } from '../model/project.ts';

/** The innermost project around `folder` that has its own entry `name` in `source`. It overrides the user's entry. */
export function readEntryProject(
  source: string | undefined,
  name: string,
  folder: string,
): string | undefined {
  if (!source || basename(source) !== '.claude.json') return undefined;
  return Object.entries(asObject(asObject(tryReadJson(source)).projects))
    .filter(([project]) => isWithin(folder, project))
    .filter(([, settings]) => Object.hasOwn(asObject(asObject(settings).mcpServers), name))
    .map(([project]) => project)
    .sort((a, b) => b.length - a.length)[0];
}
