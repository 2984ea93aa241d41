import { describeArgs, type Privacy } from '../record/args.ts';
import type { CallRecord } from '../record/call.ts';
import { MORE } from '../record/cut.ts';
import { describeResult } from '../record/result.ts';
import { NO_TOOL, type Resolved } from './names.ts';
import { uniqueIdOf } from './position.ts';
import type { Sighting } from './reading.ts';

type Context = Pick<CallRecord, 'session' | 'client' | 'format' | 'prompt'>;

/** A call as the wrapper would have logged it, as far as the transcript tells. */
export function toRecord(sighting: Sighting, to: Resolved, privacy: Privacy, context: Context): CallRecord {
  const { call, time, position } = sighting;
  const { result, outcome, time: ended } = call.ending ?? { outcome: 'unanswered' };
  const args = describeArgs(call.args, privacy);
  const described = result && describeResult(result, args, privacy);
  const exposed = call.name.exposed ?? call.name.tool;
  const took = call.time !== undefined && ended !== undefined ? ended - time : -1;
  return {
    v: 1,
    ts: new Date(time).toISOString(),
    server_name: to.server,
    tool_name: to.tool,
    ...args.fields,
    ...(call.argsLost && {
      args_hash: to.tool === NO_TOOL ? undefined : args.fields.args_hash,
      cut: [...(args.fields.cut ?? []), MORE],
    }),
    ...described,
    outcome: outcome ?? described?.outcome ?? 'unknown',
    duration_ms: took >= 0 ? took : undefined,
    id: sighting.id,
    ...context,
    conversation_id: (position.setting.thread ?? context.session) || undefined,
    client_call_id: uniqueIdOf(call),
    project: position.setting.project,
    exposed_name: exposed === to.tool ? undefined : exposed,
    ts_inferred: call.time === undefined || undefined,
    candidates: to.candidates,
    unattributable: to.tool === NO_TOOL || undefined,
    unknown_server: undefined,
  };
}
