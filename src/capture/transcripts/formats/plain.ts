import { join } from 'node:path';
import { asString, type Json, type JsonObject } from '../../../base/json.ts';
import { OUTCOMES } from '../../../model/call.ts';
import { findClient } from '../../../model/clients/index.ts';
import { rpcError } from '../../../model/result.ts';
import type { CallEnding, TranscriptFormat } from '../format.ts';
import { argsOf } from './content.ts';
import { parseTime } from './time.ts';

function endingOf({ outcome, error }: JsonObject): CallEnding {
  const stated = OUTCOMES.find((known) => known === asString(outcome)?.toLowerCase());
  return error ? { result: rpcError(error), outcome: stated } : { outcome: stated ?? 'unknown' };
}

/** A number, also in quotes or with its unit. "1,250" is none, since the comma could mean either thing. */
function millisecondsOf(value: Json | undefined): number | undefined {
  if (typeof value === 'number') return value;
  const digits = /^(\d+(?:\.\d+)?) ?(?:ms)?$/.exec(asString(value)?.trim() ?? '')?.[1];
  return digits === undefined ? undefined : Number(digits);
}

function bytesOf(value: Json | undefined): number | undefined {
  const digits = /^\d{1,15}$/.exec(`${value}`.trim())?.[0];
  return digits === undefined ? undefined : Number(digits);
}

/** The log that people write for themselves: `{server_name, tool_name, args_summary}` on each line. */
export const plain: TranscriptFormat = {
  id: 'plain',
  title: 'Plain log',
  anyClient: true,
  locations: (machine) => [{ path: join(machine.home, '.claude', 'agent-tool-calls.jsonl') }],

  recognises: (record) => typeof record.server_name === 'string' && typeof record.tool_name === 'string',

  read(record, listener) {
    // A log that was saved as one JSON array starts with that array, emptied and named `messages`.
    if (Array.isArray(record.messages) && !record.tool_name) return;
    const server = asString(record.server_name)?.trim();
    const tool = asString(record.tool_name);
    if (!server || !tool) throw new Error('a line needs server_name and tool_name');
    const time = parseTime(record.ts ?? record.timestamp ?? record.time);
    const took = millisecondsOf(record.duration_ms);
    listener.enter({
      id: asString(record.session ?? record.session_id),
      project: asString(record.project),
      client: findClient(asString(record.client))?.id,
    });
    listener.call({
      name: { server, tool },
      ...argsOf(record.args_summary ?? record.arguments ?? record.args),
      unreadField: record.duration_ms && took === undefined ? 'duration_ms' : undefined,
      time,
      ending: {
        ...endingOf(record),
        bytes: bytesOf(record.result_bytes),
        time: time && took !== undefined ? time + took : undefined,
      },
    });
  },
};
