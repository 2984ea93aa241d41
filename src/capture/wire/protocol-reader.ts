import { asObject, asString, type Json, type JsonObject } from '../../base/json.ts';
import { META, type RequestId, requestId, serverInfoIn } from '../../mcp/messages.ts';
import type { Tool } from '../../model/catalog.ts';
import { findClient } from '../../model/clients/index.ts';
import { cutText } from '../../model/privacy/cut.ts';
import { maskKnown } from '../../model/privacy/mask.ts';
import type { CaptureOptions } from '../../model/wrap-options.ts';
import type { SessionLog } from '../../store/session-log.ts';
import { followArgsMode } from '../../store/settings.ts';
import type { GuardedCall, GuardFields } from '../guard/call.ts';
import { clientIds, type OpenCall, OpenCalls } from './open-calls.ts';
import { isStateless, showsForms } from './questions.ts';
import { ServerTools } from './server-tools.ts';

const MAX_NAME_LENGTH = 100;

/** A request of the client's whose response matters. */
type PendingRequest =
  | { kind: 'call'; call: OpenCall }
  | { kind: 'task result'; call: OpenCall }
  | { kind: 'task state'; taskId: Json }
  | { kind: 'task cancel'; call: OpenCall }
  | { kind: 'list'; cursor: string | undefined }
  | { kind: 'handshake' };

/** Reads the messages of one connection, in any revision of the protocol, and logs what they show. */
export class ProtocolReader {
  readonly calls: OpenCalls;
  private readonly tools: ServerTools;
  /** The server's own requests have ids too, but their responses travel the other way. */
  private readonly awaited = new Map<RequestId, PendingRequest[]>();
  private listsAwaited = 0;
  private knowsClient = false;

  constructor(
    private readonly log: SessionLog,
    options: CaptureOptions,
    private readonly secrets: readonly string[],
    /** Called when a complete tool list has been stored. */
    private readonly listed: () => void,
  ) {
    const argsMode = followArgsMode(log.store, options.args);
    this.calls = new OpenCalls(log, {
      hash: log.hash,
      secrets,
      get args() {
        return argsMode();
      },
    });
    this.tools = new ServerTools(log, options, secrets);
  }

  get awaitsList(): boolean {
    return this.listsAwaited > 0;
  }

  /** The call that a message would make, for the guard. It is not logged yet. */
  describeCall({ method, params: rawParams }: JsonObject): GuardedCall | undefined {
    if (method !== 'tools/call') return undefined;
    const params = asObject(rawParams);
    if (!this.knowsClient) this.noteStatelessClient(asObject(params._meta));
    const { server_name: server, project, client, session } = this.log.session;
    const { client_call_id: callId, conversation_id: conversation } = clientIds(params);
    const [tool, args] = [this.resolveTool(params), asObject(params.arguments)];
    return { server, tool, args, project, client, session, conversation, callId, canAsk: false };
  }

  /** Whether the client that sent this request can put a question to its user. */
  canElicit(request: JsonObject): boolean {
    const meta = asObject(asObject(request.params)._meta);
    return isStateless(request)
      ? showsForms(meta[`${META}clientCapabilities`])
      : this.log.session.can_ask === true;
  }

  /** Returns the call that this message makes, if it makes one. `at` is its `performance.now()`. */
  fromClient(
    { id: rawId, method, params: rawParams }: JsonObject,
    at: number,
    guarded?: GuardFields,
  ): OpenCall | undefined {
    // A kill can thus cost at most one call its arguments, however busy the client is.
    this.calls.journalArguments();
    const id = requestId(rawId);
    const params = asObject(rawParams);
    if (!this.knowsClient) this.noteStatelessClient(asObject(params._meta));
    if (method === 'tools/call') return this.startCall(id, params, guarded);

    const task = this.calls.ofTask(params.taskId);
    if (method === 'tools/list') this.await(id, { kind: 'list', cursor: asString(params.cursor) });
    else if (method === 'server/discover') this.await(id, { kind: 'handshake' });
    else if (method === 'initialize') {
      this.noteClient(params.clientInfo, params.protocolVersion, params.capabilities);
      this.await(id, { kind: 'handshake' });
    } else if (method === 'notifications/cancelled') this.cancel(requestId(params.requestId), at);
    else if (task && method === 'tasks/result') this.await(id, { kind: 'task result', call: task });
    else if (task && method === 'tasks/cancel') this.await(id, { kind: 'task cancel', call: task });
    else if (task && method === 'tasks/get')
      this.await(id, { kind: 'task state', taskId: params.taskId as Json });
    return undefined;
  }

  /** Returns whether this message is a page of tools. */
  fromServer(message: JsonObject, at: number): boolean {
    const { method } = message;
    if (method === 'notifications/tools/list_changed') this.tools.changed();
    if (method === 'notifications/tasks/status' || method === 'notifications/tasks') {
      this.calls.taskChanged(asObject(message.params), at);
    }
    const awaited = method === undefined ? this.take(requestId(message.id)) : undefined;
    if (!awaited) return false;

    const result = asObject(message.result);
    if (!this.log.session.server_info) this.noteServer(result);
    if (awaited.kind === 'call' || awaited.kind === 'task result')
      this.calls.answered(awaited.call, message, at);
    else if (awaited.kind === 'task state') this.calls.taskChanged({ taskId: awaited.taskId, ...result }, at);
    else if (awaited.kind === 'task cancel' && !message.error)
      this.calls.finish(awaited.call, { outcome: 'cancelled' }, at);
    else if (awaited.kind === 'list' && this.tools.page(awaited.cursor, result)) this.listed();
    return awaited.kind === 'list';
  }

  /** The call was stopped, so no response will come. */
  block(id: RequestId | undefined, call: OpenCall, reason?: string): void {
    // An earlier call with the same id may still be waiting to have its response read.
    const queue = this.awaited.get(id as RequestId);
    if (queue?.pop() && queue.length === 0) this.awaited.delete(id as RequestId);
    this.calls.finish(call, { outcome: 'blocked', reason });
  }

  private resolveTool(params: JsonObject): Tool {
    this.tools.recall();
    return this.tools.resolve(asString(params.name) ?? '');
  }

  private startCall(id: RequestId | undefined, params: JsonObject, guarded?: GuardFields): OpenCall {
    const call = this.calls.start(id, params, this.resolveTool(params), guarded);
    this.await(id, { kind: 'call', call });
    return call;
  }

  private await(id: RequestId | undefined, awaited: PendingRequest): void {
    if (id === undefined) return;
    if (awaited.kind === 'list') this.listsAwaited++;
    // A client that reuses an id too early gets its responses matched in order.
    const queue = this.awaited.get(id);
    if (queue) queue.push(awaited);
    else this.awaited.set(id, [awaited]);
  }

  private take(id: RequestId | undefined): PendingRequest | undefined {
    const queue = this.awaited.get(id as RequestId);
    const awaited = queue?.shift();
    if (queue?.length === 0) this.awaited.delete(id as RequestId);
    if (awaited?.kind === 'list') this.listsAwaited--;
    return awaited;
  }

  private cancel(id: RequestId | undefined, at: number): void {
    const awaited = this.take(id);
    if (awaited?.kind === 'call') this.calls.finish(awaited.call, { outcome: 'cancelled' }, at);
  }

  private noteStatelessClient(meta: JsonObject): void {
    const protocol = meta[`${META}protocolVersion`];
    if (!protocol && !meta[`${META}clientInfo`]) return;
    this.noteClient(meta[`${META}clientInfo`], protocol, meta[`${META}clientCapabilities`]);
    this.tools.recall();
  }

  private noteClient(
    clientInfo: Json | undefined,
    protocol: Json | undefined,
    capabilities: Json | undefined,
  ): void {
    this.knowsClient = true;
    const announced = this.shortText(asObject(clientInfo).name);
    const client = this.log.session.client ?? findClient(announced)?.id ?? announced;
    this.log.update({
      client,
      announced_client: announced,
      protocol: this.shortText(protocol),
      can_ask: showsForms(capabilities) || undefined,
    });
  }

  private noteServer(result: JsonObject): void {
    const info = serverInfoIn(result);
    if (!info) return;
    const { name, title, version } = asObject(info);
    this.log.update({
      server_info: {
        name: this.shortText(name),
        title: this.shortText(title),
        version: this.shortText(version),
      },
      protocol: this.shortText(result.protocolVersion) ?? this.log.session.protocol,
    });
  }

  private shortText(value: Json | undefined): string | undefined {
    return typeof value === 'string' ? cutText(maskKnown(value, this.secrets), MAX_NAME_LENGTH) : undefined;
  }
}
