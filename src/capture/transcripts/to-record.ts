import type { Privacy } from '../../model/args.ts';
import type { CallRecord } from '../../model/call.ts';
import { MORE } from '../../model/privacy/cut.ts';
import { recordCall } from '../recorder.ts';
import { uniqueIdOf } from './ids.ts';
import { NO_TOOL, type Resolved } from './names.ts';
import type { FoundCall } from './reader.ts';

type RecordContext = Pick<CallRecord, 'session' | 'client' | 'format' | 'prompt'>;

/** A call as the wrapper would have logged it, as far as the transcript tells. */
export function toCallRecord(
  found: FoundCall,
  to: Resolved,
  privacy: Privacy,
  context: RecordContext,
): CallRecord {
  const { call, time, state } = found;
  const { result, outcome, bytes, time: ended } = call.ending ?? { outcome: 'unanswered' };
  const took = call.time !== undefined && ended !== undefined ? ended - time : -1;
  const { session, client, format, prompt } = context;
  const record = recordCall(
    { server_name: to.server, client, session, project: state.conversation.project },
    {
      ts: new Date(time).toISOString(),
      id: found.id,
      tool: { ...to.definition, name: to.tool },
      args: call.args,
      exposed_name: call.name.exposed ?? call.name.tool,
      client_call_id: uniqueIdOf(call),
      conversation_id: (state.conversation.thread ?? session) || undefined,
      format,
      ts_inferred: call.time === undefined || undefined,
      candidates: to.candidates,
      unattributable: to.tool === NO_TOOL || undefined,
      unknown_tool: call.ending?.noSuchTool || undefined,
      prompt,
    },
    { result, outcome, bytes, durationMs: took >= 0 ? took : undefined },
    privacy,
  );
  if (!call.argsLost) return record;
  const args_hash = call.args === undefined ? undefined : record.args_hash;
  return { ...record, args_hash, cut: [...(record.cut ?? []), MORE] };
}
