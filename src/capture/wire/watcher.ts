import { homedir } from 'node:os';
import { UserError } from '../../base/errors.ts';
import { asObject, type JsonObject } from '../../base/json.ts';
import { printable } from '../../base/printable.ts';
import type { Overlong } from '../../mcp/framing.ts';
import { messagesIn, requestId } from '../../mcp/messages.ts';
import { addPrefix, removePrefix } from '../../mcp/splice.ts';
import { findClient, projectOfSource } from '../../model/clients/index.ts';
import type { Rule } from '../../model/rule.ts';
import type { Session } from '../../model/session.ts';
import type { WatchOptions } from '../../model/wrap-options.ts';
import { liveFile } from '../../store/live.ts';
import { type SessionEnding, SessionLog } from '../../store/session-log.ts';
import type { OpenCall } from './calls.ts';
import { Guard } from './guard.ts';
import { findHost, namedHost } from './host.ts';
import { keepIndexerRunning } from './indexer.ts';
import { LiveRules } from './live-rules.ts';
import { type Routed, refuse } from './routed.ts';
import { Tracker } from './tracker.ts';

export function warn(message: string): void {
  process.stderr.write(`mcp-attrib: ${printable(message)}\n`);
}

/**
 * One watched connection, whatever carries it: the single place where a call is logged, renamed or stopped.
 * It is given whole lines, and no fault inside it keeps a line from going on.
 */
export class Watcher {
  /** Whether a client's line may be changed or stopped, and so has to be held until it is whole. */
  readonly changesRequests: boolean;
  private readonly log: SessionLog;
  private readonly tracker: Tracker;
  private readonly guard: Guard;
  private readonly rules: LiveRules;
  private readonly releaseIndexer?: () => void;

  /** `secrets` are the server's own, from `knownSecrets`. */
  constructor(
    private readonly options: WatchOptions,
    transport: Session['transport'],
    secrets: readonly string[],
    server_address?: string,
  ) {
    const { store, source, prefix, group } = options;
    const cwd = process.cwd();
    const source_project = source && projectOfSource(source, homedir());
    const session = {
      server_name: options.name,
      ...(group ? namedHost(group) : findHost(transport === 'library' ? process.pid : process.ppid)),
      transport,
      server_address,
      cwd,
      project: source_project ?? process.env.CLAUDE_PROJECT_DIR ?? cwd,
      source,
      source_project,
      client: findClient(options.client)?.id ?? options.client,
      prefix,
      sqlite: options.sqlite || undefined,
    };
    this.changesRequests = prefix !== undefined || options.onCollision === 'block';
    this.log = new SessionLog(store, session, warn);
    this.guard = new Guard(this.log, options.onCollision === 'block', warn);
    this.rules = new LiveRules(store, options.name, warn);
    this.log.attempt(() => this.rules.load());
    this.tracker = new Tracker(this.log, options, secrets, {
      listed: () => this.log.attempt(() => this.guard.warnOfCollisions()),
      rulesFor: (tool, args, at) => {
        const matching = this.rules.matching(tool, args, at);
        return matching.length > 0 ? matching.map(({ id }) => id) : undefined;
      },
    });
    if (options.sqlite) this.releaseIndexer = keepIndexerRunning(store);
  }

  /** While it does, the server's lines go through `toClient` before they are forwarded. */
  get awaitsList(): boolean {
    return this.tracker.awaitsList;
  }

  get hasOpenCalls(): boolean {
    return this.tracker.calls.openCount > 0;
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
  toServer(line: Buffer): Routed | Promise<Routed> {
    const at = performance.now();
    const messages = messagesIn(line);
    const mayStop =
      this.options.onCollision === 'block' && messages.some(({ method }) => method === 'tools/call');
    const listing = mayStop ? this.log.attempt(() => this.guard.peersListing(at)) : undefined;
    const route = (now: number) =>
      this.log.attempt(() => this.route(line, messages, now)) ?? { forward: line };
    return listing ? listing.catch(() => {}).then(() => route(performance.now())) : route(at);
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
    const open_calls = this.tracker.calls.openCount || undefined;
    this.log.attempt(() => this.tracker.calls.giveUpAll());
    this.log.end({ ...ending, open_calls });
    this.log.attempt(() => this.releaseIndexer?.());
  }

  private trackClient(message: JsonObject, at: number) {
    const call = this.log.attempt(() => this.tracker.fromClient(message, at));
    if (call?.start.rules) call.start.rule_server = this.ruleBrokenBy(message, call, at)?.server;
    return call;
  }

  private ruleBrokenBy({ params }: JsonObject, { start }: OpenCall, at: number): Rule | undefined {
    const args = asObject(asObject(params).arguments);
    return this.log.attempt(() => this.rules.brokenBy(start.tool_name, args, at));
  }

  /** Returns which of the line's messages are pages of tools. */
  private trackServer(line: Buffer | Overlong, at: number): number[] {
    const isPage = messagesIn(line).map((message) =>
      this.log.attempt(() => this.tracker.fromServer(message, at)),
    );
    return isPage.includes(true) ? isPage.flatMap((page, index) => (page ? index : [])) : [];
  }

  private route(line: Buffer, messages: JsonObject[], at: number): Routed {
    const renamed: number[] = [];
    let objections: Map<number, string> | undefined;
    for (let index = 0; index < messages.length; index++) {
      const message = messages[index] as JsonObject;
      const call = this.trackClient(message, at);
      if (!call) continue;
      const { name } = asObject(message.params);
      if (typeof name === 'string' && name !== call.start.tool_name) renamed.push(index);
      const objection = this.options.onCollision === 'block' && this.stop(message, call, at);
      if (objection) objections = (objections ?? new Map()).set(index, objection);
    }
    const forward = renamed.length > 0 ? removePrefix(line, this.options.prefix as string, renamed) : line;
    return objections ? refuse(forward, messages, objections) : { forward };
  }

  /** Logs the call as blocked if the guard objects to it, and returns the objection. */
  private stop(message: JsonObject, call: OpenCall, at: number): string | undefined {
    const broken = call.start.rule_server ? this.ruleBrokenBy(message, call, at) : undefined;
    const objection = this.log.attempt(() => this.guard.objection(call.start.tool_name, broken, at));
    if (objection) this.tracker.block(requestId(message.id), call, objection);
    return objection;
  }
}
