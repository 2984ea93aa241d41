import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { asObject, asString, isObject } from '../../../base/json.ts';
import type { TranscriptFormat } from '../format.ts';
import { argsOf, betweenTags, objectsIn, textOf } from './content.ts';
import { parseTime } from './time.ts';

const UUID = String.raw`[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}`;
const PATH = new RegExp(String.raw`(?:(${UUID})[/\\]subagents[/\\][^/\\]+|(${UUID})\.jsonl)$`);

/** Cursor names a project by its path with hyphens for punctuation, which only the disk can undo. */
function findFolder(slug: string, parent: string): string | undefined {
  try {
    for (const name of readdirSync(parent)) {
      const part = name.replace(/[^A-Za-z\d]+/g, '-').replace(/^-|-$/g, '');
      if (slug === part) return join(parent, name);
      const found =
        slug.startsWith(`${part}-`) && findFolder(slug.slice(part.length + 1), join(parent, name));
      if (found) return found;
    }
  } catch {
    // What cannot be listed holds no project.
  }
  return undefined;
}

/** Where to look for a project's folder. On Windows its name starts with the drive: `c-Users-me-app`. */
export function splitRoot(slug: string, platform: NodeJS.Platform): [rest: string, root: string] {
  const [, drive, rest = slug] = (platform === 'win32' && /^([A-Za-z])-+(.+)/.exec(slug)) || [];
  return [rest, drive ? `${drive.toUpperCase()}:\\` : '/'];
}

export const cursor: TranscriptFormat = {
  id: 'cursor',
  title: 'Cursor',
  client: 'cursor',
  locations: (machine) => [
    { path: join(machine.home, '.cursor', 'projects'), pattern: /\/agent-transcripts\/.*\.jsonl$/ },
  ],

  readSurroundings(file) {
    const [, parent, own] = PATH.exec(file) ?? [];
    const slug = /([^/\\]+)[/\\]agent-transcripts[/\\]/.exec(file)?.[1];
    return {
      id: parent ?? own,
      project: slug && findFolder(...splitRoot(slug, process.platform)),
      subagent: parent !== undefined,
    };
  },

  recognises: ({ role, type, message }) => typeof role === 'string' && !type && isObject(message),

  read(record, listener) {
    const { content } = asObject(record.message);
    const text = textOf(content);
    const query = betweenTags(text, 'user_query');
    if (record.role === 'user') listener.prompt(query ?? text);
    else listener.note(text);
    for (const { type, name, input } of objectsIn(content)) {
      if (type !== 'tool_use' || typeof name !== 'string') continue;
      const known = { time: parseTime(record.timestamp), ending: { outcome: 'unknown' } } as const;
      const { server: named, namespace, toolName, arguments: args } = asObject(input);
      const server = asString(named ?? namespace);
      if (name.startsWith('mcp_')) listener.call({ ...known, name: { exposed: name }, args: input });
      // Cursor's own dynamic tools are in the namespace `cursor`.
      else if (/^Call(?:Mcp|Dynamic)Tool$/.test(name) && server && namespace !== 'cursor') {
        listener.call({ ...known, name: { server, tool: asString(toolName) }, ...argsOf(args) });
      }
    }
  },
};
