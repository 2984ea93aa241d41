// Continue and VS Code record no time for a call and send no id to the server, so the usual join cannot pair
// their calls with the wire's. But each is dated by its request or its conversation, and the wire's came later.
import { asArray } from '../../base/json.ts';
import { shifted } from '../../base/times.ts';
import { type CallRow, type Context, parseRecord } from './context.ts';
import { analyseAgain, lookalikes, pair, unpair } from './join.ts';

// Continue notes when a conversation began only once it first saves it.
const EARLIEST_MS = -60_000;
const LATEST_MS = 30 * 86_400_000;

const ROUTES = "SELECT route FROM routes WHERE client_id IN ('continue', 'continue-cli', 'vscode')";
const CALLS = `
  SELECT * FROM call_rows WHERE imported AND route IN (${ROUTES}) AND args_hash NOT NULL
    AND line ->> 'ts_inferred' AND line ->> 'format' IN ('continue', 'vscode') ORDER BY ts DESC, id`;

function latestLookalike(context: Context, call: CallRow): CallRow | undefined {
  const { server_name, client_id, gap } = context.route(call.route);
  const servers = gap ? asArray(parseRecord(call.line).candidates) : [server_name];
  const wires = lookalikes(context, call, shifted(call.ts, EARLIEST_MS), shifted(call.ts, LATEST_MS));
  return [...wires].findLast(({ route }) => {
    const wire = context.route(route);
    return wire.client_id === client_id && (servers.length === 0 || servers.includes(wire.server_name));
  });
}

/**
 * The latest call takes the latest of the wire's like calls, so that a conversation from before `install`
 * takes none that belongs to a later one. One new call can thus move every pair, and all are made afresh.
 */
export function joinUntimed(context: Context): void {
  const { index } = context;
  if (!index.value(ROUTES) || !index.value('SELECT 1 FROM call_rows WHERE NOT imported')) return;
  const calls = index.all<CallRow>(CALLS);
  for (const { seq } of calls) unpair(index, seq);
  const changed = calls.flatMap((call) => {
    const wire = call.outcome === 'rejected' ? null : (latestLookalike(context, call)?.seq ?? null);
    if (wire !== null) pair(index, call.seq, wire);
    return wire === call.partner ? [] : [call.seq, call.partner, wire];
  });
  analyseAgain(index, changed);
}
