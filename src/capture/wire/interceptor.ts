import { homedir } from 'node:os';
import { UserError } from '../../base/errors.ts';
import { readEntryProject } from '../../configs/entry-project.ts';
import type { Overlong } from '../../mcp/framing.ts';
import { messagesIn } from '../../mcp/messages.ts';
import { addPrefix } from '../../mcp/splice.ts';
import { findClient, projectOfSource } from '../../model/clients/index.ts';
import type { Session } from '../../model/session.ts';
import type { CaptureOptions } from '../../model/wrap-options.ts';
import { liveFile } from '../../store/live.ts';
import { type SessionEnding, SessionLog } from '../../store/session-log.ts';
import { CollisionWatch } from '../guard/collisions.ts';
import { Guard } from '../guard/guard.ts';
import { namedHost, readHost } from '../guard/host.ts';
import { keepIndexerRunning } from '../indexer.ts';
import { Checkpoint, type Delivery } from './checkpoint.ts';
import { ProtocolReader } from './protocol-reader.ts';

// Masking a longer request takes milliseconds, in which a reply would wait unread and the server would seem slow.
const LONG_REQUEST_BYTES = 16_384;

/**
 * One connection between a client and a server, whatever carries it: the single place where a call is logged,
 * renamed or stopped. It is given whole lines, and no fault inside it keeps a line from going on.
 */
export class Interceptor {
  readonly checkpoint: Checkpoint;
  private readonly log: SessionLog;
  private readonly reader: ProtocolReader;
  private readonly guard: Guard;
  private readonly collisions: CollisionWatch;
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
    const blocks = options.onCollision === 'block';
    this.log = new SessionLog(store, session);
    this.guard = new Guard(store, blocks);
    this.collisions = new CollisionWatch(this.log, blocks);
    this.reader = new ProtocolReader(this.log, options, secrets, () => {
      this.log.attempt(() => this.collisions.warnOfCollisions());
      this.guard.refreshHabits();
    });
    this.checkpoint = new Checkpoint(options, this.log, this.reader, this.guard, this.collisions);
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
      if (this.options.prefix) await this.collisions.claimPrefix();
    } catch (error) {
      if (!(error instanceof UserError)) return;
      this.end({ end_reason: 'start_failed' });
      throw error;
    }
  }

  /** Logs a client's line that goes on as it is. */
  readFromClient(line: Buffer | Overlong): void {
    for (const message of messagesIn(line)) this.checkpoint.track(message, performance.now());
    this.maskIfLong(line);
  }

  /** Logs a client's line and decides what goes on. It is a promise only while something is awaited. */
  toServer(line: Buffer): Delivery | Promise<Delivery> {
    const at = performance.now();
    const messages = messagesIn(line);
    const mayStop = this.guard.isStrict && messages.some(({ method }) => method === 'tools/call');
    const waiting = mayStop ? this.log.attempt(() => this.collisions.waitForPeersToList(at)) : undefined;
    const route = (now: number) => {
      const delivery = this.log.attempt(() => this.checkpoint.route(line, messages, now));
      this.maskIfLong(line);
      return delivery ?? { forward: line };
    };
    return waiting ? waiting.catch(() => {}).then(() => route(performance.now())) : route(at);
  }

  private maskIfLong(line: Buffer | Overlong): void {
    if (Buffer.isBuffer(line) && line.length > LONG_REQUEST_BYTES) this.reader.calls.journalArgumentsFirst();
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
    this.log.attempt(() => this.checkpoint.giveUpQuestions());
    const open_calls = this.reader.calls.size || undefined;
    this.log.attempt(() => this.reader.calls.giveUpAll());
    this.log.end({ ...ending, open_calls });
    this.log.attempt(() => this.releaseIndexer?.());
  }

  /** Returns which of the line's messages are pages of tools. */
  private trackServer(line: Buffer | Overlong, at: number): number[] {
    const openBefore = this.reader.calls.size;
    const isPage = messagesIn(line).map((message) =>
      this.log.attempt(() => this.reader.fromServer(message, at)),
    );
    if (this.reader.calls.size < openBefore) this.guard.refreshHabits();
    return isPage.flatMap((page, index) => (page ? index : []));
  }
}
