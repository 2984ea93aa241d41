import { stringifyExact } from '../../base/exact-json.ts';
import { asObject, asString, type JsonObject } from '../../base/json.ts';
import type { RequestId } from '../../mcp/messages.ts';
import { describeArgs, type Privacy } from '../../model/args.ts';
import type { CallRecord } from '../../model/call.ts';
import type { Tool } from '../../model/catalog.ts';
import type { CallStart } from '../../model/line.ts';
import { rpcError, toolResult } from '../../model/result.ts';
import type { SessionLog } from '../../store/session-log.ts';
import type { GuardFields } from '../guard/call.ts';
import {
  type RawEnd,
  type RawRequest,
  recordBareStart,
  recordEnd,
  recordStart,
  type StartedCall,
} from '../recorder.ts';

const MAX_ID_LENGTH = 200;
const TRACEPARENT = /^[\da-f]{2}-[\da-f]{32}-[\da-f]{16}-[\da-f]{2}$/;

const CALL_ID_KEYS = ['claudecode/toolUseId', 'callId', 'agent-tool-call-request-id'];
const CONVERSATION_KEYS = ['vscode.conversationId', 'threadId', 'agent-session-id'];
const conversationOfProcess = process.env.CLAUDE_CODE_SESSION_ID ?? process.env.COPILOT_AGENT_SESSION_ID;

const firstOf = (meta: JsonObject, keys: string[]) =>
  keys.map((key) => asString(meta[key])).find((id) => id && id.length <= MAX_ID_LENGTH);

/** The ids by which a client knows a call, which later join it with the client's transcript. */
export function clientIds(
  params: JsonObject,
): Pick<CallRecord, 'client_call_id' | 'conversation_id' | 'traceparent'> {
  const meta = asObject(params._meta);
  const codexTurn = asObject(meta['x-codex-turn-metadata']);
  const traceparent = asString(meta.traceparent);
  return {
    client_call_id: firstOf(meta, CALL_ID_KEYS),
    conversation_id:
      firstOf(meta, CONVERSATION_KEYS) ??
      firstOf(codexTurn, ['thread_id', 'session_id']) ??
      conversationOfProcess,
    traceparent: traceparent && TRACEPARENT.test(traceparent) ? traceparent : undefined,
  };
}

// Calls that are never answered must not fill the wrapper's memory. Past this the oldest is given up.
const MAX_OPEN_CALLS = 100_000;

// A call is summarized while its server works. A quick server's reply is given this long to go first.
const SUMMARIZE_AFTER_MS = 1;

export interface OpenCall {
  /** It has no arguments until the call is summarized. */
  start: CallStart;
  /** The raw request, and then what may be stored of it. */
  content: RawRequest | StartedCall;
  /** Its place among the session's calls. */
  number: number;
  journalled: string;
  startedAt: number;
  task?: string;
  /** How its task ended, which is logged if the client never fetches the result. */
  lastKnown?: RawEnd;
}

/** After `input_required` the client sends the same call again, under a new id, with one of these. */
const continuesCall = (params: JsonObject) =>
  params.inputResponses !== undefined || params.requestState !== undefined;

/** Follows each logical call from its request to its outcome, through tasks and repeats, as one record. */
export class OpenCalls {
  private count = 0;
  private readonly open = new Map<number, OpenCall>();
  private readonly tasks = new Map<string, OpenCall>();
  private readonly awaitingInput = new Map<OpenCall, string | undefined>();
  /** The latest call, until it is in the journal with its arguments. */
  private bare?: OpenCall;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly log: SessionLog,
    private readonly privacy: Privacy,
  ) {}

  get size(): number {
    return this.open.size;
  }

  /** `tool` has the server's own name for it, and `params` the name that the client used. */
  start(id: RequestId | undefined, params: JsonObject, tool: Tool, guarded?: GuardFields): OpenCall {
    const { session, catalog_hash } = this.log.session;
    const request = {
      ts: new Date().toISOString(),
      id: `${session}-${this.count + 1}`,
      tool,
      args: params.arguments,
      exposed_name: asString(params.name),
      request_id: id?.toString(),
      catalog_hash,
      ...guarded,
      ...clientIds(params),
    };
    const resumed = this.findContinued(tool, params);
    if (resumed && this.awaitingInput.delete(resumed)) return resumed;

    const number = ++this.count;
    const start = recordBareStart(request);
    const journalled = stringifyExact(start);
    this.log.callStarted(journalled, this.open);
    const call = { number, start, journalled, content: request, startedAt: performance.now() };
    this.open.set(number, call);
    this.bare = call;
    this.timer =
      this.timer?.refresh() ?? setTimeout(() => this.journalArguments(), SUMMARIZE_AFTER_MS).unref();
    if (this.open.size > MAX_OPEN_CALLS) this.giveUp(this.open.values().next().value as OpenCall);
    return call;
  }

  /** Journals the latest call again, now with its arguments, if it is still open. The later line wins. */
  journalArguments(): void {
    const call = this.bare;
    this.bare = undefined;
    if (!call || !this.open.has(call.number)) return;
    this.log.attempt(() => {
      call.journalled = stringifyExact(this.summarize(call).start);
      this.log.callStarted(call.journalled, this.open);
    });
  }

  /** For the latest call, before it is forwarded: its duration then leaves out the time that masking takes. */
  journalArgumentsFirst(): void {
    const call = this.bare;
    this.journalArguments();
    if (call) call.startedAt = performance.now();
  }

  /** Whether a request repeats an open call, with the input that the server asked for. */
  isContinuedBy(tool: Tool, params: JsonObject): boolean {
    return this.findContinued(tool, params) !== undefined;
  }

  private findContinued(tool: Tool, params: JsonObject): OpenCall | undefined {
    if (!continuesCall(params)) return undefined;
    const { args_hash } = describeArgs(params.arguments, this.privacy, tool).fields;
    for (const [call, state] of this.awaitingInput) {
      const { start } = this.summarize(call);
      const same = start.tool_name === tool.name && start.args_hash === args_hash;
      if (same && state === asString(params.requestState)) return call;
    }
    return undefined;
  }

  private summarize(call: OpenCall): StartedCall {
    if (!('start' in call.content)) call.content = recordStart(call.content, this.privacy);
    call.start = call.content.start;
    return call.content;
  }

  /** The response to `tools/call` or to `tasks/result`. */
  answered(call: OpenCall, response: JsonObject, at: number): void {
    const result = asObject(response.result);
    const task = result.resultType === 'task' && !result.task ? result : asObject(result.task);
    if (result.resultType === 'input_required') this.awaitingInput.set(call, asString(result.requestState));
    else if (typeof task.taskId === 'string' && !call.task) {
      call.task = task.taskId;
      this.tasks.set(task.taskId, call);
      this.taskChanged(task, at);
    } else if (typeof response.unreadBytes === 'number') {
      this.finish(call, { outcome: result.isError ? 'error' : 'ok', bytes: response.unreadBytes }, at);
    } else this.finish(call, { result: response.error ? rpcError(response.error) : toolResult(result) }, at);
  }

  ofTask(taskId: unknown): OpenCall | undefined {
    return this.tasks.get(taskId as string);
  }

  /** A task's state, from a poll or a notification. Since 2026-07-28 it carries the outcome too. */
  taskChanged(task: JsonObject, at: number): void {
    const call = this.ofTask(task.taskId);
    if (!call) return;
    if (task.status === 'cancelled') this.finish(call, { outcome: 'cancelled' }, at);
    if (task.status !== 'completed' && task.status !== 'failed') return;
    if (task.result || task.error) this.answered(call, task, at);
    else if (task.status === 'completed') call.lastKnown = { outcome: 'unknown' };
    else call.lastKnown = { result: { text: asString(task.statusMessage) ?? '', flagged: true } };
  }

  /** Without `at` the call has no duration. */
  finish(call: OpenCall, end: RawEnd, at?: number): void {
    if (!this.open.has(call.number)) return;
    const durationMs = at === undefined ? undefined : Math.round((at - call.startedAt) * 10) / 10;
    const fields = recordEnd(this.summarize(call), { ...end, durationMs }, this.privacy);
    this.open.delete(call.number);
    if (call.task) this.tasks.delete(call.task);
    this.awaitingInput.delete(call);
    this.log.callEnded(call.start, fields);
  }

  giveUpAll(): void {
    for (const call of this.open.values()) this.giveUp(call);
  }

  private giveUp(call: OpenCall): void {
    this.finish(call, call.lastKnown ?? { outcome: 'unanswered' });
  }
}
