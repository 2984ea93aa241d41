// The Streamable HTTP transport, with a session or without.
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { asObject, asString } from '../../base/json.ts';
import { isEventStream, type ResumePoint, readBody, readEvents, TooLarge } from '../net/bodies.ts';
import { HttpError, SessionGone } from '../net/refusal.ts';
import { DROPPED, isOk, type Reply } from '../net/request.ts';
import type { Headers } from '../net/target.ts';
import { LONGEST_TIMER_MS } from './deadline.ts';
import type { Endpoint } from './endpoint.ts';
import type { Exchange, HttpSession } from './exchange.ts';
import type { Inbox } from './inbox.ts';
import { type ParamHeaders, statelessVersion } from './param-headers.ts';

const FIRST_RETRY_MS = 250;
const MIN_RETRY_MS = 50;
const MAX_BACKOFF_MS = 30_000;
const RESUME_TRIES = 3;
/** A stream that stayed open this long was working, even if it carried nothing. */
const STEADY_MS = 10_000;
const LINGER_MS = 1000;

/** The pause before a stream is reopened. It grows with failures, and is never shorter than the server asked. */
export function retryDelay({ retryMs = FIRST_RETRY_MS }: ResumePoint, failures: number): number {
  const backoff = Math.min(Math.max(retryMs, MIN_RETRY_MS) * 2 ** failures, MAX_BACKOFF_MS);
  return Math.min(Math.max(retryMs, backoff), LONGEST_TIMER_MS);
}

const isOpenStream = (reply: Reply) => isOk(reply) && isEventStream(reply);

export class StreamableSession implements HttpSession {
  private id?: string;
  private version?: string;
  private stateless = false;
  private closed = false;
  /** Stands for the stream on which the server speaks unasked. It is aborted once that will not be reopened. */
  private listening?: AbortController;

  /** `onExpired` is called when the listening stream finds the session gone. */
  constructor(
    private readonly endpoint: Endpoint,
    private readonly inbox: Inbox,
    private readonly mirror: ParamHeaders,
    private readonly onExpired: () => void,
  ) {}

  async post(exchange: Exchange): Promise<void> {
    if (this.closed) throw new SessionGone();
    const { method, params } = exchange;
    const claimed = statelessVersion(params);
    if (claimed && !this.id) [this.version, this.stateless] = [claimed, true];
    const headers = this.headers({
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      ...(this.stateless && method && this.mirror.headers(method, params)),
    });
    const reply = await this.endpoint.post(exchange, headers, this.id !== undefined).catch((error) => {
      if (error instanceof SessionGone) this.markClosed();
      throw error;
    });
    if (method === 'initialize') this.id = asString(reply.headers['mcp-session-id']);
    if (method === 'notifications/initialized' && !this.listening && !this.closed) this.listen();
    await this.readAnswers(exchange, reply);

    const result = asObject(exchange.response?.result);
    if (method === 'initialize') this.version = asString(result.protocolVersion);
    if (method === 'tools/list' && this.stateless) this.mirror.learn(result);
  }

  async close(): Promise<void> {
    if (this.closed) return;
    this.markClosed();
    if (!this.id) return;
    const request = { method: 'DELETE', headers: this.headers({}), signal: AbortSignal.timeout(LINGER_MS) };
    await this.endpoint.request(request).then(
      ({ body }) => body.destroy(),
      () => {},
    );
  }

  private markClosed(): void {
    this.closed = true;
    this.listening?.abort();
  }

  private headers(headers: Headers): Headers {
    if (this.id) headers['mcp-session-id'] = this.id;
    if (this.version) headers['mcp-protocol-version'] = this.version;
    return headers;
  }

  private async readAnswers(exchange: Exchange, reply: Reply): Promise<void> {
    if (!exchange.isOpen) return void reply.body.resume();
    if (isEventStream(reply)) return this.followStream(exchange, reply);
    const body = await readBody(reply.body, this.inbox.maxBytes);
    await this.receive(body, exchange);
    // Some servers accept a request here and answer it on the listening stream.
    if (exchange.isOpen && reply.status === 202 && this.listening) {
      exchange.noteProgress();
      await exchange.waitForAnswers(this.listening.signal);
      if (exchange.isOpen && this.closed) throw new Error('its session ended before the answer came');
    }
    if (!exchange.isOpen) return;
    const error = new HttpError(reply.status, body);
    // A server that could not read a request answers with an error whose id is null. That error is passed on.
    if (error.error.message) throw error;
    const hint = exchange.hasToolCall ? '' : '. Check the URL';
    throw new Error(`its reply (HTTP ${reply.status}) holds no answer${hint}`);
  }

  private receive(json: Buffer, via?: Exchange): Promise<void> | undefined {
    const listsTools = this.stateless && via?.method === 'tools/list';
    return this.inbox.receive(listsTools ? this.mirror.withoutInvalidTools(json) : json, via);
  }

  private readStream(reply: Reply, resume: ResumePoint, via?: Exchange): Promise<void> {
    return readEvents(reply.body, resume, this.inbox.maxBytes, (type, data) =>
      type === 'message' ? this.receive(data, via) : undefined,
    );
  }

  /** Undefined if the server cannot be reached. */
  private openStream({ lastEventId }: ResumePoint, signal: AbortSignal): Promise<Reply | undefined> {
    const headers = { accept: 'text/event-stream', ...(lastEventId && { 'last-event-id': lastEventId }) };
    return this.endpoint
      .request({ method: 'GET', headers: this.headers(headers), signal })
      .catch(() => undefined);
  }

  /** Reads a reply's stream until the answer. If it breaks it is resumed: the request is never sent again. */
  private async followStream(exchange: Exchange, first: Reply): Promise<void> {
    const { signal } = exchange;
    const resume: ResumePoint = {};
    exchange.noteProgress();
    for (let reply: Reply | undefined = first, failures = 0; ; ) {
      const [before, openedAt] = [resume.lastEventId, performance.now()];
      let worked = false;
      if (reply && isOpenStream(reply)) {
        await this.readUntilAnswered(exchange, reply, resume);
        // A server that sets `retry` hangs up on purpose, again and again. Only the deadline ends that.
        const isPolling = resume.retryMs !== undefined;
        worked = isPolling || resume.lastEventId !== before || performance.now() - openedAt > STEADY_MS;
      } else reply?.body.destroy();
      if (!exchange.isOpen) return;
      failures = worked ? 0 : failures + 1;
      if (!resume.lastEventId || this.stateless || failures >= RESUME_TRIES) throw new Error(DROPPED);
      await sleep(retryDelay(resume, failures), undefined, { signal });
      reply = await this.openStream(resume, signal);
    }
  }

  /** Resolves when the exchange is answered or the stream ends. */
  private async readUntilAnswered(exchange: Exchange, reply: Reply, resume: ResumePoint): Promise<void> {
    const reading = this.readStream(reply, resume, exchange);
    await Promise.race([reading, exchange.answered]).catch((error) => {
      if (error instanceof TooLarge) throw error;
    });
    // If the server ends the stream by itself, the connection can be used for the next call.
    const linger = setTimeout(() => reply.body.destroy(), LINGER_MS).unref();
    reading.catch(() => {}).then(() => clearTimeout(linger));
  }

  /** Keeps open the stream on which the server speaks unasked, if it offers one. */
  private async listen(): Promise<void> {
    this.listening = new AbortController();
    const { signal } = this.listening;
    // Each request that waits for its answer on this stream listens for its end.
    setMaxListeners(0, signal);
    const resume: ResumePoint = {};
    for (let failures = 0, everOpen = false; !signal.aborted; failures++) {
      const [before, openedAt] = [resume.lastEventId, performance.now()];
      const reply = await this.openStream(resume, signal);
      if (reply && isOpenStream(reply)) {
        everOpen = true;
        await this.readStream(reply, resume).catch(() => {});
        if (resume.lastEventId !== before || performance.now() - openedAt > STEADY_MS) failures = 0;
      } else if (reply && !everOpen && reply.status < 500 && reply.status !== 429) {
        reply.body.destroy();
        this.listening.abort();
      } else if (reply) {
        const { suggestsSessionIsGone } = await HttpError.read(reply);
        if (this.id && suggestsSessionIsGone) {
          this.markClosed();
          this.onExpired();
        }
        // The server may have forgotten that event, and would refuse it for ever.
        if (reply.status === 400) resume.lastEventId = undefined;
      }
      await sleep(retryDelay(resume, failures), undefined, { signal }).catch(() => {});
    }
  }
}
