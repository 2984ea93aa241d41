// The habits file lags behind the log: by a second or two, or for longer where the indexer ends with its client, as
// in a container. So the guard adds the last few calls itself.
import { statSync } from 'node:fs';
import { readFileLines } from '../../base/lines.ts';
import { type CallRecord, parseCallLine } from '../../model/call.ts';
import { type KnownHabits, subjectsOf } from '../../model/habit.ts';
import { dailyFile } from '../../store/paths.ts';

const TAIL_BYTES = 1 << 15;
const TIME = /"ts":"([^"]*)"/;

/** The calls after `since` that worked with no sign against them, from the end of today's log. */
export function readLatestCalls(store: string, since = ''): CallRecord[] {
  const file = dailyFile(store, 'calls', new Date().toISOString());
  const size = statSync(file, { throwIfNoEntry: false })?.size;
  if (!size) return [];
  const calls = [...readFileLines(file, Math.max(0, size - TAIL_BYTES))]
    .flatMap(({ text = '' }) => ((TIME.exec(text)?.[1] ?? '') > since && parseCallLine(text)) || [])
    .filter(({ outcome, guard }) => outcome === 'ok' && guard?.result !== 'repeated');
  // A hook and a wrapper each write a line for a call that both see.
  const wrapped = new Set(calls.filter(({ source }) => !source).map(({ server_name }) => server_name));
  return calls.filter(({ source, server_name }) => !source || !wrapped.has(server_name));
}

/** Such a call can start or strengthen a habit. Only the index, which knows its verdict, lets one break a habit. */
export function withCalls(habits: KnownHabits, calls: CallRecord[]): KnownHabits {
  const tallies = new Map(habits.tallies);
  const servers = [...habits.servers];
  for (const { server_name: server, tool_name, client, client_id, resources = [], project } of calls) {
    servers.push({ name: server, client: client_id ?? client, tools: [tool_name] });
    for (const subject of subjectsOf(resources, project)) {
      const [tally = { server, calls: 0, stated: 0 }, another] = tallies.get(subject) ?? [];
      if (tally.server === server && !another) tallies.set(subject, [{ ...tally, calls: tally.calls + 1 }]);
    }
  }
  return { tallies, servers };
}
