import { findClient } from '../../clients/index.ts';
import { OUTCOMES } from '../../record/call.ts';
import { asString, type JsonObject } from '../../record/json.ts';
import { rpcError } from '../../record/result.ts';
import type { Ending, Format } from '../format.ts';
import { timeOf } from '../time.ts';
import { argsOf } from './content.ts';

function endingOf({ outcome, error }: JsonObject): Ending {
  const stated = OUTCOMES.find((known) => known === asString(outcome)?.toLowerCase());
  return error ? { result: rpcError(error), outcome: stated } : { outcome: stated ?? 'unknown' };
}

/** The log that people write for themselves: `{server_name, tool_name, args_summary}` on each line. */
export const plain: Format = {
  id: 'plain',
  title: 'Plain log',

  recognises: (record) => typeof record.server_name === 'string' && typeof record.tool_name === 'string',

  read(record, listener) {
    const [server, tool] = [record.server_name, record.tool_name].map(asString);
    if (!server || !tool) throw new Error('a line needs server_name and tool_name');
    const time = timeOf(record.ts ?? record.timestamp ?? record.time);
    const took = typeof record.duration_ms === 'number' ? record.duration_ms : undefined;
    listener.enter({
      id: asString(record.session ?? record.session_id),
      project: asString(record.project),
      client: findClient(asString(record.client))?.id,
    });
    listener.call({
      name: { server, tool },
      ...argsOf(record.args_summary ?? record.arguments ?? record.args),
      time,
      ending: { ...endingOf(record), time: time && took !== undefined ? time + took : undefined },
    });
  },
};
