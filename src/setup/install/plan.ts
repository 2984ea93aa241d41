// What `install` and `uninstall` are about to do, worked out in full before anything is written.
import { groupBy } from '../../base/collections.ts';
import { UserError } from '../../base/errors.ts';
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { type ConfigFile, valueAt } from '../../configs/config-file.ts';
import { isOverLimit } from '../../configs/document.ts';
import { keysTwiceIn } from '../../configs/duplicate-keys.ts';
import { sameValue } from '../../configs/formats/align.ts';
import { editText } from '../../configs/formats/edit.ts';
import type { ConfigSelection } from '../../configs/selection.ts';
import type { Server } from '../../configs/server.ts';
import { entryRules, outerRules, renamed } from '../../configs/tool-rules.ts';
import type { Tool } from '../../model/catalog.ts';
import { checkOrphans } from './orphans.ts';

export interface Step {
  server: Server;
  /** The prefix that it will have. Empty for none. */
  prefix: string;
  tools?: Tool[];
  /** Changes a copy of its entry in place. */
  apply(entry: JsonObject): void;
}

export interface EntryChange {
  server: Server;
  after: JsonObject;
  renamedRules: [from: string, to: string][];
}

export interface FileChange {
  config: ConfigFile;
  /** The whole new file. */
  content: string;
  value: JsonObject;
  entries: EntryChange[];
}

export interface LeftAlone {
  server: Server;
  reason: string;
}

export interface Plan {
  changes: FileChange[];
  left: LeftAlone[];
  notes: string[];
}

/** A copy in which no two places are one object, as they are behind a YAML alias. */
function unshared(value: Json): Json {
  if (Array.isArray(value)) return value.map(unshared);
  return isObject(value)
    ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, unshared(inner)]))
    : value;
}

function changeFile(config: ConfigFile, steps: Step[]): FileChange {
  const value = unshared(config.value) as JsonObject;
  const carried = new Set<string>();
  const entries = steps.flatMap(({ server, prefix, apply }): EntryChange[] => {
    const after = valueAt(value, server.entry.path) as JsonObject;
    const renamedRules: EntryChange['renamedRules'] = [];
    const from = server.prefix ?? '';
    if (from !== prefix) {
      const outer = carried.has(server.name) ? [] : outerRules({ ...config, value }, server.name);
      carried.add(server.name);
      for (const rule of [...entryRules(after), ...outer]) {
        const text = renamed(rule, from, prefix);
        if (text === undefined) continue;
        renamedRules.push([rule.text, text]);
        rule.rewrite(text);
      }
    }
    apply(after);
    return sameValue(server.entry.value, after) ? [] : [{ server, after, renamedRules }];
  });
  const text = editText(config.text, config.format, config.value, value);
  if (text === undefined) {
    throw new UserError(
      `cannot edit ${config.path} without changing what else it says, so it was left alone. Write each server's entry out in full, with no YAML anchors, and run this again.`,
    );
  }
  if (isOverLimit(config.bom + text, config.format)) {
    throw new UserError(
      `${config.path} would grow too large to be read again, so nothing was changed. Make it smaller, or pick servers with --server.`,
    );
  }
  return { config, content: config.bom + text, value, entries };
}

/** Throws, before anything is written, if any step cannot be taken safely. */
export function planOf(steps: Step[], left: LeftAlone[], selection: ConfigSelection): Plan {
  const byFile = [...groupBy(steps, ({ server }) => server.config)];
  const [twice] = byFile.flatMap(([config]) => keysTwiceIn(config));
  if (twice) throw new UserError(`${twice.message} ${twice.fix} Nothing was changed.`);
  const notes = checkOrphans(
    steps.filter(({ server, prefix }) => (server.prefix ?? '') !== prefix),
    selection,
  );
  const changes = byFile
    .map(([config, steps]) => changeFile(config, steps))
    .filter(({ entries }) => entries.length > 0);
  return { changes, left, notes };
}
