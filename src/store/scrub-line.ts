// Applies today's rules to one line of the log or of a journal, whether or not it can be read.

import { Cache } from '../base/cache.ts';
import { parseExact, stringifyExact } from '../base/exact-json.ts';
import { asString, isObject } from '../base/json.ts';
import type { Privacy } from '../model/args.ts';
import type { CallRecord } from '../model/call.ts';
import type { Tool } from '../model/catalog.ts';
import { toLine } from '../model/line.ts';
import { maskText } from '../model/privacy/mask.ts';
import { scrubRecord } from '../model/privacy/scrub.ts';
import { loadCatalog } from './catalogs.ts';
import type { LineChange } from './rewrite.ts';

const ARGUMENTS = '"args_summary"';
const RECORD_START = '{"v":1,"ts":';
const USUAL_LINE_LENGTH = 4096;

/** A journal's line has no server or outcome yet, but all that holds arguments. */
function callIn(line: string): CallRecord | undefined {
  try {
    const call = parseExact(line.trim());
    const isCall = isObject(call) && isObject(call.args_summary) && typeof call.tool_name === 'string';
    return isCall ? (call as unknown as CallRecord) : undefined;
  } catch {
    return undefined;
  }
}

/** What kind of value a torn line holds cannot be told, so it loses all from its arguments on. */
function scrubUnreadable(line: string): string {
  const at = line.indexOf(ARGUMENTS);
  return maskText(at === -1 ? line : line.slice(0, at));
}

export function lineScrubber(store: string, privacyOf: (server: string) => Privacy): LineChange {
  const catalogs = new Cache<Map<string, Tool>>(200);
  const toolOf = ({ catalog_hash, tool_name }: CallRecord) => {
    const hash = asString(catalog_hash) ?? '';
    const read = () => new Map(loadCatalog(store, hash)?.map((tool) => [tool.name, tool]));
    return catalogs.get(hash, read).get(tool_name);
  };
  const scrubCall = (line: string, call: CallRecord) => {
    const scrubbed = scrubRecord(call, privacyOf(call.server_name), toolOf(call));
    if (scrubbed === call) return line;
    // A longer line was written by hand, and its other fields are not ours to cut.
    return line.length < USUAL_LINE_LENGTH ? toLine(scrubbed) : stringifyExact(scrubbed);
  };
  return (line) => {
    const call = callIn(line);
    if (call) return scrubCall(line, call);
    // A whole record can follow a torn one on the same line, and the index reads it.
    const start = line.lastIndexOf(RECORD_START);
    const joined = start > 0 && !/^\s*(?:#|\/\/)/.test(line) && callIn(line.slice(start));
    if (!joined) return scrubUnreadable(line);
    return scrubUnreadable(line.slice(0, start)) + scrubCall(line.slice(start), joined);
  };
}
