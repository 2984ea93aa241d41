import { randomBytes } from 'node:crypto';
import { rmSync, utimesSync } from 'node:fs';
import { errorMessage } from '../base/errors.ts';
import { replaceFile } from '../base/files.ts';
import { markOfThisProcess } from '../base/processes.ts';
import { warn } from '../base/warn.ts';
import type { Tool } from '../model/catalog.ts';
import { type CallEnd, type CallStart, originOfSession, toLine, toRecord } from '../model/line.ts';
import type { Session, SessionFact } from '../model/session.ts';
import { Appender, appendOnce } from './append.ts';
import { saveCatalog } from './catalogs.ts';
import { hashWith, keyedHash } from './hash-key.ts';
import { Journal, type JournalledCalls } from './journal.ts';
import { addOfferedTools, recallServer, rememberServer } from './known-servers.ts';
import { HEARTBEAT_MS, journalFile, liveFile, noteSilences, silenceFile } from './live.ts';
import { dailyFile } from './paths.ts';
import { recoverDeadSessions } from './recover.ts';

const MAX_BACKLOG = 2000;

export type SessionEnding = Required<Pick<Session, 'end_reason'>> &
  Pick<Session, 'open_calls' | 'exit_code' | 'exit_signal'>;

/** All that one session writes to the store. Nothing here throws: a failing store costs one warning. */
export class SessionLog {
  readonly session: Session;
  readonly hash: (text: string) => string;
  private readonly owner = markOfThisProcess();
  private readonly calls = new Appender();
  private readonly journal: Journal;
  private readonly heartbeat: NodeJS.Timeout;
  /** Appends that failed, tried again with each later one in case the disk has room by then. */
  private readonly backlog: (() => void)[] = [];
  private warned = false;
  private readonly reached = new Set<string>();

  constructor(
    readonly store: string,
    session: Omit<Session, 'session' | 'started'>,
  ) {
    const id = randomBytes(8).readBigUInt64BE().toString(36).padStart(13, '0');
    this.session = { session: id, started: new Date().toISOString(), ...session };
    this.hash = this.attempt(() => keyedHash(store)) ?? hashWith(randomBytes(32).toString('hex'));
    this.journal = new Journal(journalFile(store, id));
    this.publish('start', this.session.started);
    this.heartbeat = setInterval(() => this.attempt(() => this.beat()), HEARTBEAT_MS).unref();
    this.attempt(() => addOfferedTools(store, session.server_name, []));
    this.attempt(() => recoverDeadSessions(store));
  }

  /** Runs a step of logging, which must never fail a call. */
  attempt<T>(step: () => T): T | undefined {
    try {
      return step();
    } catch (error) {
      if (!this.warned) {
        warn(
          `cannot log to ${this.store} (${errorMessage(error)}). Calls still go through. Run \`mcp-attrib doctor\`.`,
        );
      }
      this.warned = true;
      return undefined;
    }
  }

  update(changes: Partial<Session>): void {
    const before = JSON.stringify(this.session);
    if (JSON.stringify(Object.assign(this.session, changes)) !== before) this.publish('update');
  }

  /** Tells the peers that the client has sent a colliding name here. Returns every such name so far. */
  noteReached(collision: string): string[] {
    if (!this.reached.has(collision)) {
      this.reached.add(collision);
      this.attempt(() => this.register());
    }
    return [...this.reached];
  }

  storeCatalog(tools: Tool[], secrets: readonly string[]): string | undefined {
    return this.attempt(() => {
      const { server_name, source, entry_project, project, client, prefix } = this.session;
      const catalog_hash = saveCatalog(this.store, tools, secrets);
      const ts = new Date().toISOString();
      rememberServer(this.store, {
        ts,
        server_name,
        source,
        entry_project,
        project,
        client,
        prefix,
        catalog_hash,
      });
      addOfferedTools(
        this.store,
        server_name,
        tools.map(({ name }) => name),
      );
      return catalog_hash;
    });
  }

  rememberedCatalog(): string | undefined {
    return recallServer(this.store, this.session)?.catalog_hash;
  }

  /** Before the call is forwarded, and again once its arguments are masked. `start` is the JSON of its `CallStart`. */
  callStarted(start: string, others: JournalledCalls): void {
    // No one would ever remove the journal of a session that has ended.
    if (!this.session.ended) this.attempt(() => this.journal.add(start, others));
  }

  callEnded(start: CallStart, end: CallEnd): void {
    const record = toRecord(originOfSession(this.session), start, end);
    const file = dailyFile(this.store, 'calls', record.ts);
    const line = `${toLine(record)}\n`;
    this.appendInTurn(() => this.calls.append(file, line));
  }

  end(ending: SessionEnding): void {
    clearInterval(this.heartbeat);
    const ended = new Date().toISOString();
    Object.assign(this.session, { ended, ...ending });
    this.publish('end', ended);
    this.attempt(() => {
      this.calls.close();
      this.journal.remove();
      rmSync(silenceFile(this.store, this.session.session), { force: true });
      rmSync(liveFile(this.store, this.session.session), { force: true });
    });
  }

  private appendInTurn(append: () => void): void {
    if (this.backlog.length < MAX_BACKLOG) this.backlog.push(append);
    this.attempt(() => {
      for (let next = this.backlog[0]; next; next = this.backlog[0]) {
        next();
        this.backlog.shift();
      }
    });
  }

  private publish(event: SessionFact['event'], ts = new Date().toISOString()): void {
    if (event !== 'end') this.attempt(() => this.register());
    const line = `${JSON.stringify({ v: 1, ts, event, ...this.session } satisfies SessionFact)}\n`;
    this.appendInTurn(() => appendOnce(dailyFile(this.store, 'sessions', ts), line));
  }

  private register(): void {
    const { session, owner } = this;
    replaceFile(
      liveFile(this.store, session.session),
      JSON.stringify({ session, owner, reached: [...this.reached] }),
    );
  }

  private beat(): void {
    try {
      utimesSync(liveFile(this.store, this.session.session), new Date(), new Date());
    } catch {
      // The store was emptied, or this session was taken for dead. A new line takes back the end that was logged.
      this.journal.close();
      this.publish('update');
    }
    noteSilences(this.store);
  }
}
