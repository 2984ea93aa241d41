import { homedir } from 'node:os';
import { UserError } from '../../base/errors.ts';
import { stringifyExact } from '../../base/exact-json.ts';
import { asObject, type JsonObject } from '../../base/json.ts';
import { readEntryProject } from '../../configs/entry-project.ts';
import type { Overlong } from '../../mcp/framing.ts';
import { META, messagesIn, requestId } from '../../mcp/messages.ts';
import { addPrefix, isBatch, removePrefix, without } from '../../mcp/splice.ts';
import { findClient, projectOfSource } from '../../model/clients/index.ts';
import type { Session } from '../../model/session.ts';
import type { CaptureOptions } from '../../model/wrap-options.ts';
import { liveFile } from '../../store/live.ts';
import { type SessionEnding, SessionLog } from '../../store/session-log.ts';
import { describeObjection } from '../guard/decision.ts';
import { Guard } from '../guard/guard.ts';
import { namedHost, readHost } from '../guard/host.ts';
import { LiveRules } from '../guard/live-rules.ts';
import { keepIndexerRunning } from './indexer.ts';
import type { OpenCall } from './open-calls.ts';
import { ProtocolReader } from './protocol-reader.ts';

/** What becomes of a client's line. */
export interface Delivery {
  /** For the server. Absent when every message on the line was stopped. */
  forward?: Buffer;
  /** For the client, with its newline: the answers to the calls that were stopped. */
  reply?: Buffer;
}

function refusal({ id, params }: JsonObject, text: string): JsonObject {
  const stateless = `${META}protocolVersion` in asObject(asObject(params)._meta);
  const result = {
    content: [{ type: 'text', text }],
    isError: true,
    ...(stateless && { resultType: 'complete' }),
  };
  return { jsonrpc: '2.0', id: id ?? null, result };
}

/** Takes the calls that were stopped off a line and answers them. `objections` are by place among `messages`. */
function refuse(line: Buffer, messages: JsonObject[], objections: Map<number, string>): Delivery {
  const refusals = messages.flatMap((message, index) => {
    const objection = objections.get(index);
    return objection && message.id !== undefined ? [refusal(message, objection)] : [];
  });
  const reply = refusals[0] && Buffer.from(`${stringifyExact(isBatch(line) ? refusals : refusals[0])}\n`);
  return { forward: without(line, [...objections.keys()]), reply };
}

/**
 * One connection between a client and a server, whatever carries it: the single place where a call is logged,
 * renamed or stopped. It is given whole lines, and no fault inside it keeps a line from going on.
 */
export class Interceptor {
  /** Whether a client's line may be changed or stopped, and so has to be held until it is whole. */
  readonly changesRequests: boolean;
  private readonly log: SessionLog;
  private readonly reader: ProtocolReader;
  private readonly guard: Guard;
  private readonly releaseIndexer?: () => void;

  /** `secrets` are the server's own, from `knownSecrets`. */
  constructor(
    private readonly options: CaptureOptions,
    transport: Session['transport'],
    secrets: readonly string[],
    server_address?: string,
  ) {
    const { store, source, prefix, group } = options;
    const cwd = process.cwd();
    const source_project = source && projectOfSource(source, homedir());
    const project = source_project ?? process.env.CLAUDE_PROJECT_DIR ?? cwd;
    const session = {
      server_name: options.name,
      ...(group ? namedHost(group) : readHost(transport === 'library' ? process.pid : process.ppid)),
      transport,
      server_address,
      cwd,
      project,
      source,
      source_project,
      entry_project: readEntryProject(source, options.name, project),
      client: findClient(options.client)?.id ?? options.client,
      prefix,
      sqlite: options.sqlite || undefined,
    };
    this.changesRequests = prefix !== undefined || options.onCollision === 'block';
    this.log = new SessionLog(store, session);
    this.guard = new Guard(this.log, options.onCollision === 'block');
    const rules = new LiveRules(store);
    this.log.attempt(() => rules.load());
    this.reader = new ProtocolReader(this.log, options, secrets, {
      listed: () => this.log.attempt(() => this.guard.warnOfCollisions()),
      checkRules: (tool, args, at) => this.log.attempt(() => rules.check(options.name, tool, args, at)),
    });
    if (options.sqlite) this.releaseIndexer = keepIndexerRunning(store);
  }

  /** While it does, the server's lines go through `toClient` before they are forwarded. */
  get awaitsList(): boolean {
    return this.reader.awaitsList;
  }

  get hasOpenCalls(): boolean {
    return this.reader.calls.size > 0;
  }

  /** The server has answered the handshake, and the client is waiting for nothing. */
  get isIdle(): boolean {
    return this.log.session.server_info !== undefined && !this.hasOpenCalls && !this.awaitsList;
  }

  /** The file that stands for this session while it runs. */
  get liveFile(): string {
    return liveFile(this.options.store, this.log.session.session);
  }

  /** Rejects, having ended the session, if a peer holds this prefix. */
  async claimPrefix(): Promise<void> {
    try {
      if (this.options.prefix) await this.guard.claimPrefix();
    } catch (error) {
      if (!(error instanceof UserError)) return;
      this.end({ end_reason: 'start_failed' });
      throw error;
    }
  }

  /** Logs a client's line that goes on as it is. */
  readFromClient(line: Buffer | Overlong): void {
    for (const message of messagesIn(line)) this.trackClient(message, performance.now());
  }

  /** Logs a client's line and decides what goes on. It is a promise only while a peer's list is awaited. */
  toServer(line: Buffer): Delivery | Promise<Delivery> {
    const at = performance.now();
    const messages = messagesIn(line);
    const mayStop =
      this.options.onCollision === 'block' && messages.some(({ method }) => method === 'tools/call');
    const waiting = mayStop ? this.log.attempt(() => this.guard.waitForPeersToList(at)) : undefined;
    const route = (now: number) =>
      this.log.attempt(() => this.route(line, messages, now)) ?? { forward: line };
    return waiting ? waiting.catch(() => {}).then(() => route(performance.now())) : route(at);
  }

  /** Logs a server's line that goes on as it is. */
  readFromServer(line: Buffer | Overlong): void {
    this.trackServer(line, performance.now());
  }

  /** Logs a server's line and returns what the client gets, which differs only for a prefixed tool list. */
  toClient(line: Buffer): Buffer {
    const pages = this.trackServer(line, performance.now());
    const { prefix } = this.options;
    if (!prefix || pages.length === 0) return line;
    return this.log.attempt(() => addPrefix(line, prefix, pages)) ?? line;
  }

  /** Logs the calls that are still open as unanswered. Only the first ending counts. */
  end(ending: SessionEnding): void {
    if (this.log.session.ended) return;
    const open_calls = this.reader.calls.size || undefined;
    this.log.attempt(() => this.reader.calls.giveUpAll());
    this.log.end({ ...ending, open_calls });
    this.log.attempt(() => this.releaseIndexer?.());
  }

  private trackClient(message: JsonObject, at: number): OpenCall | undefined {
    return this.log.attempt(() => this.reader.fromClient(message, at));
  }

  /** Returns which of the line's messages are pages of tools. */
  private trackServer(line: Buffer | Overlong, at: number): number[] {
    const isPage = messagesIn(line).map((message) =>
      this.log.attempt(() => this.reader.fromServer(message, at)),
    );
    return isPage.flatMap((page, index) => (page ? index : []));
  }

  private route(line: Buffer, messages: JsonObject[], at: number): Delivery {
    const renamed: number[] = [];
    const objections = new Map<number, string>();
    for (const [index, message] of messages.entries()) {
      const call = this.trackClient(message, at);
      if (!call) continue;
      const { name } = asObject(message.params);
      if (typeof name === 'string' && name !== call.start.tool_name) renamed.push(index);
      const objection = this.options.onCollision === 'block' && this.stop(message, call, at);
      if (objection) objections.set(index, objection);
    }
    const forward = renamed.length > 0 ? removePrefix(line, this.options.prefix as string, renamed) : line;
    return objections.size > 0 ? refuse(forward, messages, objections) : { forward };
  }

  /** Logs the call as blocked if the guard objects to it, and returns the objection. */
  private stop(message: JsonObject, call: OpenCall, at: number): string | undefined {
    const objection = this.log.attempt(() =>
      this.guard.findObjection(call.start.tool_name, call.brokenRule, at),
    );
    const reason = objection && describeObjection(this.options.name, objection);
    if (reason) this.reader.block(requestId(message.id), call, reason);
    return reason;
  }
}
