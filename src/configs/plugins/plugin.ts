// What the readers of plugins, extensions and connectors have in common.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { asObject, asString, isObject, type Json, type JsonObject } from '../../base/json.ts';
import { readObject, tryReadDocument } from '../document.ts';

/** Something installed in a client that brings servers of its own. */
export interface Plugin {
  kind: 'plugin' | 'extension' | 'connector';
  name: string;
  /** The file that declares it. */
  source: string;
  /** Its entries, by the keys that the client gives them. One that only the client can start is empty. */
  entries: JsonObject;
}

export const mapEntries = (
  entries: JsonObject,
  change: (key: string, entry: JsonObject) => [string, Json],
): JsonObject =>
  Object.fromEntries(
    Object.entries(entries).flatMap(([key, entry]) => (isObject(entry) ? [change(key, entry)] : [])),
  );

/** Fills in the `${NAME}` variables by which a plugin refers to its own folder. */
export function fillIn(entry: JsonObject, variables: Record<string, string>): JsonObject {
  const fill = (value: Json): Json => {
    if (typeof value === 'string')
      return value.replace(/\$\{([\w/]+)\}/g, (whole, name) =>
        Object.hasOwn(variables, name) ? `${variables[name]}` : whole,
      );
    if (Array.isArray(value)) return value.map(fill);
    return isObject(value)
      ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, fill(inner)]))
      : value;
  };
  return asObject(fill(entry));
}

/** A plugin has its servers in `.mcp.json`, in its manifest, or in files that its manifest names. */
export function readPlugin(name: string, folder: string, manifest: string): Plugin {
  const inFile = (file: string): JsonObject => {
    const value = tryReadDocument(file)?.value;
    // A file that cannot be read still stands for a server, whose tools are unknown.
    if (!value) return existsSync(file) ? { [name]: {} } : {};
    return asObject(value.mcpServers ?? value.mcp_servers ?? value);
  };
  const usual = resolve(folder, '.mcp.json');
  const declared = [readObject(resolve(folder, manifest)).mcpServers ?? []].flat();
  const parts = declared.map((part) =>
    asString(part) ? inFile(resolve(folder, `${part}`)) : asObject(part),
  );
  const variables = { CLAUDE_PLUGIN_ROOT: folder, PLUGIN_ROOT: folder };
  return {
    kind: 'plugin',
    name,
    source: existsSync(usual) ? usual : resolve(folder, manifest),
    entries: mapEntries(Object.assign(inFile(usual), ...parts), (key, entry) => [
      key,
      fillIn(entry, variables),
    ]),
  };
}
