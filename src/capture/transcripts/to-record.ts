import { describeArgs, type Privacy } from '../../model/args.ts';
import type { CallRecord } from '../../model/call.ts';
import { MORE } from '../../model/privacy/cut.ts';
import { describeResult } from '../../model/result.ts';
import { uniqueIdOf } from './ids.ts';
import { NO_TOOL, type Resolved } from './names.ts';
import type { FoundCall } from './reader.ts';

type Context = Pick<CallRecord, 'session' | 'client' | 'format' | 'prompt'>;

/** A call as the wrapper would have logged it, as far as the transcript tells. */
export function toRecord(found: FoundCall, to: Resolved, privacy: Privacy, context: Context): CallRecord {
  const { call, time, state } = found;
  const { result, outcome, bytes, time: ended } = call.ending ?? { outcome: 'unanswered' };
  const args = describeArgs(call.args, privacy, to.definition ?? { name: to.tool });
  const { args_summary, args_hash, omitted_hash, masked, cut, writes, resources } = args.fields;
  const described = result && describeResult(result, args, privacy);
  const exposed = call.name.exposed ?? call.name.tool;
  const took = call.time !== undefined && ended !== undefined ? ended - time : -1;
  // Every field is spelt out, so that all records share one shape and one order.
  return {
    v: 1,
    ts: new Date(time).toISOString(),
    server_name: to.server,
    tool_name: to.tool,
    args_summary,
    outcome: outcome ?? described?.outcome ?? 'unknown',
    duration_ms: took >= 0 ? took : undefined,
    result_bytes: bytes ?? described?.result_bytes,
    media_bytes: described?.media_bytes,
    client: context.client,
    session: context.session,
    id: found.id,
    project: state.conversation.project,
    exposed_name: exposed === to.tool ? undefined : exposed,
    client_call_id: uniqueIdOf(call),
    conversation_id: (state.conversation.thread ?? context.session) || undefined,
    args_hash: call.argsLost && call.args === undefined ? undefined : args_hash,
    omitted_hash,
    result_hash: described?.result_hash,
    masked,
    cut: call.argsLost ? [...(cut ?? []), MORE] : cut,
    writes,
    resources,
    created: described?.created,
    error_code: described?.error_code,
    error_head: described?.error_head,
    mismatch: described?.mismatch,
    format: context.format,
    ts_inferred: call.time === undefined || undefined,
    candidates: to.candidates,
    unattributable: to.tool === NO_TOOL || undefined,
    unknown_server: undefined,
    unknown_tool: call.ending?.noSuchTool || undefined,
    prompt: context.prompt,
  };
}
