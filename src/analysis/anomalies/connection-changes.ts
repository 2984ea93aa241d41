// What can go wrong with a server itself: it dies, or comes back with other tools or another prefix.
import { listOf } from '../../base/wording.ts';
import type { Tool } from '../../model/catalog.ts';
import type { SessionFact } from '../../model/session.ts';
import type { Detector } from './detector.ts';

/** What one line of the log adds to what was known of a connection. */
export interface ConnectionChange {
  /** The server's last tool list and its new one, if they differ. */
  catalogs?: { before: Tool[]; after: Tool[] };
  /** The session, if it has just ended. */
  ending?: SessionFact;
}

/** Returns the detail of the anomaly, if the change is one. */
export type ConnectionDetector = (change: ConnectionChange) => string | undefined;

export const definitionChanged: ConnectionDetector = ({ catalogs }) => {
  if (!catalogs) return undefined;
  const definitions = (tools: Tool[]) => new Map(tools.map((tool) => [tool.name, JSON.stringify(tool)]));
  const [old, now] = [definitions(catalogs.before), definitions(catalogs.after)];
  const changes = {
    added: [...now.keys()].filter((name) => !old.has(name)),
    removed: [...old.keys()].filter((name) => !now.has(name)),
    changed: [...now.keys()].filter((name) => old.has(name) && old.get(name) !== now.get(name)),
  };
  return Object.entries(changes)
    .filter(([, names]) => names.length > 0)
    .map(([how, names]) => `${how} ${listOf(names, 3)}`)
    .join('; ');
};

// Some clients end their servers by signal when they exit. A shell or launcher reports that as 128 plus its number.
const ASKED_TO_END = new Set<unknown>(['SIGHUP', 129, 'SIGINT', 130, 'SIGTERM', 143]);

/** A server that died with calls open is left to `leftCallsUnanswered`, which can point to those calls. */
export const diedUnasked: ConnectionDetector = ({ ending }) => {
  if (ending?.end_reason === 'start_failed') return 'it did not start';
  if (ending?.end_reason !== 'server_exited') return undefined;
  const { open_calls, exit_code, exit_signal } = ending;
  if (open_calls || ASKED_TO_END.has(exit_signal ?? exit_code)) return undefined;
  return exit_signal ? `it was killed by ${exit_signal}` : `it exited with code ${exit_code}`;
};

export const leftCallsUnanswered: Detector = {
  see: ({ seq, outcome, on_wire }) =>
    outcome === 'unanswered' && on_wire ? { seqs: [seq], detail: 'it left calls unanswered' } : undefined,
};

/** A new prefix is no anomaly, but reports compare the calls before and after it. A failed start does not count. */
export const hasNewPrefix = (
  earlier: { prefix: string | null } | undefined,
  now: { prefix: string | null; end_reason: string | null },
) => earlier !== undefined && earlier.prefix !== now.prefix && now.end_reason !== 'start_failed';
