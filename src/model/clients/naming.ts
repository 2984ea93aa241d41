// The pieces that the clients' naming schemes are made of.
import type { Namer, Naming } from './client.ts';

/** The longest tool name that every major model API takes. */
export const API_LIMIT = 64;

export const FLAT: Naming = { toolName: (_server, tool) => tool, limit: API_LIMIT, flat: true };

export const safe = (text: string, replacement = '_') => text.replace(/[^\w-]/g, replacement);

// Asked for only when needed: most wrappers never hash a name, and each one loads this file.
export const sha1 = (text: string, digits: number) =>
  process.getBuiltinModule('node:crypto').hash('sha1', text).slice(0, digits);

/** For a client that shortens the names that pass its limit. */
export function shortening(
  uncutName: Namer,
  limit: number,
  shorten = (name: string) => name.slice(0, limit),
): Naming {
  const toolName: Namer = (server, tool) => {
    const name = uncutName(server, tool);
    return name.length > limit ? shorten(name) : name;
  };
  return { toolName, uncutName, limit };
}
