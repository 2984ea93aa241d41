import type { ScannedServer } from '../analysis/scan/input.ts';
import { flagValue } from '../configs/launch.ts';
import { type ConfiguredServer, finalServer } from '../configs/server.ts';
import { referenceIn } from '../configs/variables.ts';
import { filterTools } from '../model/catalog.ts';
import { serverEnv } from '../model/wrap-options.ts';
import type { ListResult } from './listing/list.ts';

/** An entry's `tool_prefix`. An empty one, like a missing one, is no prefix. */
export const askedPrefix = ({ entry }: ConfiguredServer) =>
  entry.value.tool_prefix === '' ? undefined : (entry.value.tool_prefix ?? undefined);

/** A server as the checks in analysis/scan take it, with only the tools that its client shows. */
export function toScannedServer(
  entry: ConfiguredServer,
  { tools = [], serverInfo, error }: ListResult = {},
): ScannedServer {
  const server = finalServer(entry);
  const { name, prefix, wrapped, command, env, url, headers } = server;
  const written = server.expand(flagValue(server.wrapping, '--prefix') ?? '');
  const unfilled = referenceIn(written);
  const caveats = [
    unfilled && `The prefix of ${name} cannot be read, since nothing here gives a value for ${unfilled}.`,
    error && `The tools of ${name} are from an earlier run, since ${error}.`,
  ];
  return {
    name,
    prefix,
    wrapped,
    serverInfo,
    tools: filterTools(tools, server.filter).tools,
    wantedPrefix: askedPrefix(server) ?? (written && !unfilled ? written : undefined),
    caveat: caveats.filter(Boolean).join(' '),
    launch: { command, env: serverEnv(env), url, headers },
  };
}
