// Some clients merge the entries of one key field by field, so a wrapper in one file mixes with another's fields.
import type { Server } from '../server.ts';
import { setsNodeOptions } from './node-options.ts';
import { bearingKeys } from './obstacles.ts';

/** It replaces both the command and the arguments of the entry below it. */
const hasWholeCommand = ({ launch: { holder, keys, words } }: Server) =>
  words.length > 0 && (Array.isArray(holder[keys.command]) || 'args' in holder);

/** Whether the merged entry would start otherwise, or not at all, with a wrapper in `server` alone. */
export function mixesBadly(server: Server, other: Server): boolean {
  // Wrapping turns a URL's fields into a command's, and the other file's would stay beside them.
  if (server.remote || other.remote) return bearingKeys(other.entry.value).length > 0;
  const setsCommand = other.launch.words.length > 0 || 'args' in other.launch.holder;
  if (setsNodeOptions(other.launch)) return true;
  return (
    setsCommand && (setsNodeOptions(server.launch) || !hasWholeCommand(server) || !hasWholeCommand(other))
  );
}
