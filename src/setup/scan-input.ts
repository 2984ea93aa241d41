import type { Scanned } from '../analysis/scan/finding.ts';
import { matchesGlob } from '../base/glob.ts';
import { finalServer, type Server } from '../configs/server.ts';
import type { ToolFilter } from '../configs/tool-rules.ts';
import { referenceIn } from '../configs/variables.ts';
import { flagValue } from '../configs/wrapping.ts';
import type { Tool } from '../model/catalog.ts';
import type { Listing } from './listing/list.ts';

export function shownTools(tools: Tool[], { hide, only }: ToolFilter): Tool[] {
  const isIn = (patterns: string[], name: string) => patterns.some((pattern) => matchesGlob(pattern, name));
  return tools.filter(({ name }) => !isIn(hide, name) && (only.length === 0 || isIn(only, name)));
}

/** An entry's `tool_prefix`. An empty one, like a missing one, is no prefix. */
export const askedPrefix = ({ entry }: Server) =>
  entry.value.tool_prefix === '' ? undefined : (entry.value.tool_prefix ?? undefined);

/** A server as the findings take it: with the tools that its client is shown. */
export function scannedOf(entry: Server, { tools = [], serverInfo, error }: Listing = {}): Scanned {
  const server = finalServer(entry);
  const { name, prefix, wrapped, command, env, url, headers } = server;
  const written = server.expand(flagValue(server.wrapping, '--prefix') ?? '');
  const unfilled = referenceIn(written);
  const doubts = [
    unfilled && `The prefix of ${name} cannot be read, since nothing here gives a value for ${unfilled}.`,
    error && `The tools of ${name} are from an earlier run, since ${error}.`,
  ];
  return {
    name,
    prefix,
    wrapped,
    serverInfo,
    tools: shownTools(tools, server.filter),
    wantedPrefix: askedPrefix(server) ?? (written && !unfilled ? written : undefined),
    doubt: doubts.filter(Boolean).join(' '),
    launch: { command, env, url, headers },
  };
}
