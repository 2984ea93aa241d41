import { homedir } from 'node:os';
import { findClient, projectOfSource } from '../clients/index.ts';
import { liveFile } from '../log/live.ts';
import { type Ending, SessionLog } from '../log/session-log.ts';
import { stringifyExact } from '../record/exact-json.ts';
import { asObject, type JsonObject } from '../record/json.ts';
import { printable } from '../record/printable.ts';
import type { Session } from '../record/session.ts';
import { UserError } from '../user-error.ts';
import { continuesCall } from './calls.ts';
import { bytesOf, type Line, type Overlong } from './framing.ts';
import { Guard } from './guard.ts';
import { findHost, namedHost } from './host.ts';
import { keepIndexerRunning } from './indexer.ts';
import { LiveRules } from './live-rules.ts';
import { META, messagesIn, requestId } from './messages.ts';
import type { WatchOptions } from './options.ts';
import { Replies } from './replies.ts';
import { addPrefix, isBatch, removePrefix, without } from './splice.ts';
import { Tracker } from './tracker.ts';

/** What becomes of a client's line. */
export interface Routed {
  /** For the server. Absent when every message on the line was stopped. */
  forward?: Line;
  /** For the client, with its newline: the answers to the calls that were stopped. */
  reply?: Buffer;
}

export function warn(message: string): void {
  process.stderr.write(`mcp-attrib: ${printable(message)}\n`);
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
  private readonly replies = new Replies((line, at) => this.trackServer(line, at));
  private readonly releaseIndexer?: () => void;

  /** `secrets` are the server's own, from `knownSecrets`. */
  constructor(
    private readonly options: WatchOptions,
    transport: Session['transport'],
    secrets: readonly string[],
  ) {
    const { store, source, prefix, group } = options;
    const cwd = process.cwd();
    const source_project = source && projectOfSource(source, homedir());
    const session = {
      server_name: options.name,
      ...(group ? namedHost(group) : findHost(transport === 'library' ? process.pid : process.ppid)),
      transport,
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
    this.guard = new Guard(store, this.log.session, warn);
    this.rules = new LiveRules(store, warn);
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
  readFromClient(line: Line | Overlong): void {
    for (const message of messagesIn(line)) this.trackClient(message, performance.now());
  }

  /** Logs a client's line and decides what goes on. It is a promise only while a peer's list is awaited. */
  toServer(line: Line): Routed | Promise<Routed> {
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
  readFromServer(line: Line | Overlong): void {
    this.replies.add(line);
    if (this.awaitsList) this.replies.flush();
  }

  /** Logs a server's line and returns what the client gets, which differs only for a prefixed tool list. */
  toClient(line: Buffer): Buffer {
    this.replies.flush();
    const pages = this.trackServer(line, performance.now());
    const { prefix } = this.options;
    if (!prefix || pages.length === 0) return line;
    return this.log.attempt(() => addPrefix(line, prefix, pages)) ?? line;
  }

  /** Logs the calls that are still open as unanswered. Only the first ending counts. */
  end(ending: Ending): void {
    if (this.log.session.ended) return;
    this.replies.flush();
    const open_calls = this.tracker.calls.openCount || undefined;
    this.log.attempt(() => this.tracker.calls.giveUpAll());
    this.log.end({ ...ending, open_calls });
    this.log.attempt(() => this.releaseIndexer?.());
  }

  private trackClient(message: JsonObject, at: number) {
    // Anything but a new call may refer to what the server has just said.
    if (message.method !== 'tools/call' || continuesCall(asObject(message.params))) this.replies.flush();
    return this.log.attempt(() => this.tracker.fromClient(message, at));
  }

  /** Returns which of the line's messages are pages of tools. */
  private trackServer(line: Line | Overlong, at: number): number[] {
    const isPage = messagesIn(line).map((message) =>
      this.log.attempt(() => this.tracker.fromServer(message, at)),
    );
    return isPage.includes(true) ? isPage.flatMap((page, index) => (page ? index : [])) : [];
  }

  private route(line: Line, messages: JsonObject[], at: number): Routed {
    const renamed: number[] = [];
    const stopped: number[] = [];
    const refusals: JsonObject[] = [];
    messages.forEach((message, index) => {
      const call = this.trackClient(message, at);
      if (!call) return;
      const { tool_name: tool } = call.start;
      const params = asObject(message.params);
      if (typeof params.name === 'string' && params.name !== tool) renamed.push(index);
      const objection =
        this.options.onCollision === 'block' &&
        this.log.attempt(() =>
          this.guard.objection(
            tool,
            call.start.rules ? this.rules.matching(tool, asObject(params.arguments), at) : [],
            at,
          ),
        );
      if (!objection) return;
      this.tracker.block(requestId(message.id), call, objection);
      stopped.push(index);
      if (message.id !== undefined) refusals.push(refusal(message, objection));
    });

    const reply =
      refusals[0] && Buffer.from(`${stringifyExact(isBatch(bytesOf(line)) ? refusals : refusals[0])}\n`);
    const forward = renamed.length > 0 ? removePrefix(line, this.options.prefix as string, renamed) : line;
    return { forward: stopped.length > 0 ? without(bytesOf(forward), stopped) : forward, reply };
  }
}
