// Finds what looks like servers in a place where no profile expects any, so that such a file is not reported as empty.

import { isObject, type Json, type JsonObject } from '../base/json.ts';
import { URL_KEYS } from '../model/clients/entry-keys.ts';
import type { Path } from './document.ts';

const LAUNCH_KEYS = ['command', 'cmd', ...URL_KEYS];
const DEEPEST = 6;

export const looksLikeEntry = (value: Json) => isObject(value) && LAUNCH_KEYS.some((key) => value[key]);

const isEmpty = (value: Json) =>
  value === null || (typeof value === 'object' && Object.keys(value).length === 0);

/**
 * The dotted places in a file that seem to hold servers which were not read. `holders` are the places where entries
 * were looked for. A file of general settings has other things with commands, such as hooks, so there only what
 * lies under a key about MCP counts.
 */
export function unreadPlaces(
  root: JsonObject,
  holders: Path[],
  entries: Path[],
  isAllMcp: boolean,
): string[] {
  const [held, read] = [holders, entries].map((paths) => new Set(paths.map((path) => path.join('.')))) as [
    Set<string>,
    Set<string>,
  ];
  const search = (value: Json, path: Path, isMcp: boolean): string[] => {
    const place = path.join('.');
    const isHolder = held.has(place);
    if (typeof value !== 'object' || !value) return isHolder && !isEmpty(value) ? [place] : [];
    if (path.length > DEEPEST) return [];
    if (read.has(place) && (looksLikeEntry(value) || looksLikeEntry((value as JsonObject).transport ?? null)))
      return [];
    if (isMcp && !isHolder && looksLikeEntry(value))
      return [path.slice(0, -1).join('.') || place || 'the top level'];
    return Object.entries(value).flatMap(([key, inner]) => {
      // A line of text where an entry belongs. A key such as "//" or "$comment" is how people comment in JSON.
      if (isHolder && place && typeof inner === 'string' && /^[a-z\d]/i.test(key) && !/comment/i.test(key))
        return place;
      return search(
        inner,
        [...path, key],
        isMcp || isHolder || /^mcp[_-]?(?:servers?|config\w*)?$/i.test(key),
      );
    });
  };
  return [...new Set(search(root, [], isAllMcp))];
}
