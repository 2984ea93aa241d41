// Finds the servers' entries in a config file, and tells which clients read it.
import { basename } from 'node:path';
import { distinct } from '../base/collections.ts';
import { UserError } from '../base/errors.ts';
import { asObject, asString, isObject, type Json, type JsonObject } from '../base/json.ts';
import { count } from '../base/wording.ts';
import type { Client, Layout } from '../model/clients/client.ts';
import { clients } from '../model/clients/index.ts';
import { clientsReading, findAliases, projectOfFile } from './discover.ts';
import { type Document, type Path, readDocument, valueAt } from './document.ts';
import { looksLikeEntry, unreadPlaces } from './unknown-shape.ts';

export interface ConfigEntry {
  name: string;
  /** Where it is in the file. */
  path: Path;
  value: JsonObject;
  project?: string;
}

export interface ConfigFile extends Document {
  /** The clients that read it: none if that is unknown, and several for `.mcp.json` or a linked file. */
  clients: Client[];
  /** Of those, the usual one for each path that leads to the file. */
  usualClients: Client[];
  layout: Layout;
  project?: string;
  /** The profile or edition of the client in which it counts, if not in all. */
  profile?: string;
  entries: ConfigEntry[];
  /** The places in it that seem to hold servers, in a shape that is not known. */
  unread: string[];
}

const MAX_ENTRIES = 1000;

const COMMON_LAYOUT: Layout = {
  userFiles: () => [],
  root: 'mcpServers',
  variables: ['${V}', '${env:V}', '${workspaceFolder}'],
};

/** Tells whose a file is from its content. A plain `mcpServers` map tells nothing, since most clients use one. */
const clientByShape = (value: JsonObject) =>
  clients.find(({ layout }) => layout?.recognizes?.(value)) ??
  (value.mcpServers ? undefined : clients.find(({ layout }) => layout && isObject(value[layout.root])));

function entriesAt(root: JsonObject, path: Path, project: string | undefined): ConfigEntry[] {
  const holder = valueAt(root, path);
  const members: [string | number, Json][] = Array.isArray(holder)
    ? [...holder.entries()]
    : Object.entries(asObject(holder));
  return members.flatMap(([key, value]) => {
    if (!isObject(value)) return [];
    const name =
      typeof key === 'string' ? key : (asString(value.name) ?? asString(value.uses) ?? `#${key + 1}`);
    return { name, path: [...path, key], value, project };
  });
}

/** Where in a file its entries are. Claude Code keeps some for each project in the user's file. */
export function entryHolders(value: JsonObject, layout: Layout): { path: Path; project?: string }[] {
  const local = Object.entries(asObject(value.projects))
    .filter(([, settings]) => Object.keys(asObject(asObject(settings).mcpServers)).length > 0)
    .map(([project]) => ({ path: ['projects', project, 'mcpServers'], project }));
  // OpenCode 2 has them one level down. Version 1 may have a server whose key is "servers".
  const nested = layout.root === 'mcp' && asObject(value.mcp).servers;
  if (isObject(nested) && Object.values(nested).every(isObject))
    return [{ path: ['mcp', 'servers'] }, { path: ['mcp'] }];
  if (layout.root in value) return [...local, { path: [layout.root] }];
  // VS Code's settings.json has them one level down, and a project's .mcp.json may be a bare map.
  if (asObject(value.mcp)[layout.root]) return [{ path: ['mcp', layout.root] }];
  const members = Object.values(value).map(asObject);
  const isBare = members.length > 0 && members.every((entry) => entry.command || entry.url);
  return isBare ? [{ path: [] }] : local;
}

/** `client` is the one that the user named with `--client`. The file's path and content still decide its layout. */
export function identifyConfig(document: Document, client?: Client): ConfigFile {
  const { path, value } = document;
  const byAlias = findAliases(path).map(clientsReading);
  const byPath = distinct(byAlias.flat());
  const byShape = clientByShape(value);
  const owners = byPath.length > 0 ? byPath : byShape ? [byShape] : [];
  const layouts = [client, ...owners, byShape].flatMap((candidate) => candidate?.layout ?? []);
  const layout = [...layouts, COMMON_LAYOUT].find(({ root }) => root in value) ?? layouts[0] ?? COMMON_LAYOUT;
  const project = projectOfFile(path);
  const holders = entryHolders(value, layout);
  const hasNested = holders.some(({ path }) => path.join() === 'mcp,servers');
  const entries = holders
    .flatMap((holder) => entriesAt(value, holder.path, holder.project ?? project))
    .filter((entry) => !hasNested || entry.path.length > 2 || looksLikeEntry(entry.value));
  if (entries.length > MAX_ENTRIES) {
    throw new UserError(`cannot use ${path}: it has more than ${count(MAX_ENTRIES)} servers. Split it up.`);
  }
  const readers = client && !owners.includes(client) ? [client] : owners;
  const usual = distinct(byAlias.flatMap((found) => found.slice(0, 1)));
  const isAllMcp = /mcp/i.test(basename(path)) || (byPath.length === 0 && entries.length === 0);
  const pathsOf = (items: { path: Path }[]) => items.map((item) => item.path);
  return {
    ...document,
    clients: readers,
    usualClients: readers === byPath ? usual : readers,
    layout,
    project,
    profile: project === undefined ? layout.profileFile?.exec(path)?.[1] : undefined,
    entries,
    unread: unreadPlaces(value, pathsOf(holders), pathsOf(entries), isAllMcp),
  };
}

export const readConfig = (path: string, client?: Client) => identifyConfig(readDocument(path), client);
