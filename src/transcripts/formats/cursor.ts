import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { asObject, asString, isObject } from '../../record/json.ts';
import type { Format } from '../format.ts';
import { timeOf } from '../time.ts';
import { argsOf, objectsIn, textOf } from './content.ts';

const UUID = String.raw`[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}`;
const PATH = new RegExp(String.raw`(?:(${UUID})[/\\]subagents[/\\][^/\\]+|(${UUID})\.jsonl)$`);

/** Cursor names a project by its path with hyphens for punctuation, which only the disk can undo. */
function folderOf(slug: string, parent = '/'): string | undefined {
  try {
    for (const name of readdirSync(parent)) {
      const part = name.replace(/[^A-Za-z\d]+/g, '-').replace(/^-|-$/g, '');
      if (slug === part) return join(parent, name);
      const found = slug.startsWith(`${part}-`) && folderOf(slug.slice(part.length + 1), join(parent, name));
      if (found) return found;
    }
  } catch {
    // What cannot be listed holds no project.
  }
  return undefined;
}

export const cursor: Format = {
  id: 'cursor',
  title: 'Cursor',
  client: 'cursor',
  places: () => [
    { folder: join(homedir(), '.cursor', 'projects'), pattern: /\/agent-transcripts\/.*\.jsonl$/ },
  ],

  settingOf(file) {
    const [, parent, own] = PATH.exec(file) ?? [];
    const slug = /([^/\\]+)[/\\]agent-transcripts[/\\]/.exec(file)?.[1];
    return { id: parent ?? own, project: slug && folderOf(slug), subagent: parent !== undefined };
  },

  recognises: ({ role, type, message }) => typeof role === 'string' && !type && isObject(message),

  read(record, listener) {
    const { content } = asObject(record.message);
    const text = textOf(content);
    const query = text.split('<user_query>')[1]?.split('</user_query>')[0];
    if (record.role === 'user') listener.prompt(query ?? text);
    else listener.note(text);
    for (const { type, name, input } of objectsIn(content)) {
      if (type !== 'tool_use' || typeof name !== 'string') continue;
      const known = { time: timeOf(record.timestamp), ending: { outcome: 'unknown' } } as const;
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
