// Claude Code's settings can allow or deny a server by its command or URL, and a wrapper changes both.
import { isDeepStrictEqual } from 'node:util';
import { asArray, asObject, asString, type JsonObject } from '../../record/json.ts';
import { matchesGlob } from '../../rules/glob.ts';
import type { Server } from '../server.ts';

/** The list of `settings` that would treat the server otherwise once it is wrapped. */
export function policyAffected(settings: JsonObject, { command, url }: Server): string | undefined {
  const itemsOf = (list: string) => asArray(settings[list]).map(asObject);
  const matches = ({ serverCommand, serverUrl }: JsonObject) =>
    url === undefined
      ? isDeepStrictEqual(serverCommand, command)
      : matchesGlob(asString(serverUrl) ?? '', url);
  if (itemsOf('deniedMcpServers').some(matches)) return 'deniedMcpServers';
  // Once the list holds any command, a server with a command must match one. The same goes for URLs.
  const goesByLaunch = ({ serverCommand, serverUrl }: JsonObject) => serverCommand || (url && serverUrl);
  return itemsOf('allowedMcpServers').some(goesByLaunch) ? 'allowedMcpServers' : undefined;
}
