import { asObject, asString } from '../../record/json.ts';
import { isEventStream, type Position, readBody, readEvents, TooLarge } from './bodies.ts';
import type { Endpoint } from './endpoint.ts';
import type { Exchange, Inbox, Session } from './exchange.ts';
import { type Mirror, statelessVersion } from './mirror.ts';
import { DROPPED, Refusal, SessionGone, saysSessionIsGone } from './refusal.ts';
import { isOk, type Reply } from './request.ts';
import { Stop } from './stop.ts';
import type { Headers } from './target.ts';

const FIRST_RETRY_MS = 250;
const MIN_RETRY_MS = 50;
const MAX_RETRY_MS = 30_000;
const RESUME_TRIES = 3;
const STEADY_MS = 10_000;
const LINGER_MS = 1000;

const retryDelay = ({ retryMs = FIRST_RETRY_MS }: Position, failures: number) =>
  Math.min(Math.max(retryMs, MIN_RETRY_MS) * 2 ** failures, MAX_RETRY_MS);

/** Streamable HTTP, with a session or without. */
export class StreamableSession implements Session {
  private id?: string;
  private version?: string;
  private stateless = false;
  private listening = false;
  private readonly closed = new Stop();

  /** `expired` is called when the listening stream finds the session gone. */
  constructor(
    private readonly endpoint: Endpoint,
    private readonly inbox: Inbox,
    private readonly mirror: Mirror,
    private readonly expired: () => void,
  ) {}

  async post(exchange: Exchange): Promise<void> {
    if (this.closed.stopped) throw new SessionGone();
    const { method, params, body, timeoutMs, stop } = exchange;
    const claimed = statelessVersion(params);
    if (claimed && !this.id) [this.version, this.stateless] = [claimed, true];
    const headers = this.headers({
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      ...(this.stateless && method && this.mirror.headers(method, params)),
    });
    const reply = await this.endpoint.request({ method: 'POST', headers, body, timeoutMs, stop });
    if (!isOk(reply)) throw await this.refusal(reply, exchange);
    if (method === 'initialize') this.id = asString(reply.headers['mcp-session-id']);
    if (method === 'notifications/initialized' && !this.listening) this.listen();

    if (!exchange.isOpen) reply.body.resume();
    else if (isEventStream(reply)) await this.followStream(exchange, reply);
    else await this.inbox.receive(await readBody(reply.body, timeoutMs, this.inbox.maxBytes), exchange);
    // Some servers accept a request here and answer it on the listening stream.
    if (reply.status === 202 && this.listening) await exchange.answered;
    if (exchange.isOpen) throw new Error(`its reply (HTTP ${reply.status}) holds no answer. Check the URL`);

    const result = asObject(exchange.response?.result);
    if (method === 'initialize') this.version = asString(result.protocolVersion);
    if (method === 'tools/list' && this.stateless) this.mirror.learn(result);
  }

  async close(): Promise<void> {
    if (this.closed.stopped) return;
    this.closed.now();
    if (!this.id) return;
    const ending = this.endpoint.request({
      method: 'DELETE',
      headers: this.headers({}),
      timeoutMs: LINGER_MS,
    });
    await ending.then(({ body }) => body.destroy()).catch(() => {});
  }

  private headers(headers: Headers): Headers {
    if (this.id) headers['mcp-session-id'] = this.id;
    if (this.version) headers['mcp-protocol-version'] = this.version;
    return headers;
  }

  private async refusal(reply: Reply, exchange?: Exchange): Promise<Error> {
    const refusal = await Refusal.of(reply);
    if (!this.id || !saysSessionIsGone(refusal, exchange)) return refusal;
    this.closed.now();
    return new SessionGone();
  }

  private read(reply: Reply, position: Position, via?: Exchange): Promise<void> {
    return readEvents(reply.body, position, this.inbox.maxBytes, (type, data) =>
      type === 'message' ? this.inbox.receive(data, via) : undefined,
    );
  }

  private get({ lastEventId }: Position, stop: Stop): Promise<Reply> {
    const headers = { accept: 'text/event-stream', ...(lastEventId && { 'last-event-id': lastEventId }) };
    return this.endpoint.request({ method: 'GET', headers: this.headers(headers), stop });
  }

  /** Reads a reply's stream until the answer. If it breaks it is resumed: the request is never sent again. */
  private async followStream(exchange: Exchange, first: Reply): Promise<void> {
    const { stop } = exchange;
    const position: Position = {};
    let reply: Reply | undefined = first;
    for (let failures = 0; ; ) {
      const [before, openedAt] = [position.lastEventId, performance.now()];
      if (reply && isOk(reply)) {
        const { body } = reply;
        const reading = this.read(reply, position, exchange);
        await Promise.race([reading, exchange.answered]).catch((error) => {
          if (error instanceof TooLarge) throw error;
        });
        // A server ends the stream by itself, which keeps the connection fit for the next call.
        if (!exchange.isOpen) {
          const linger = setTimeout(() => body.destroy(), LINGER_MS).unref();
          return void reading.catch(() => {}).then(() => clearTimeout(linger));
        }
      }
      reply?.body.destroy();
      // A server that sets `retry` hangs up on purpose, for as long as the work takes.
      const isPolling = reply && isOk(reply) && position.retryMs !== undefined;
      const isAlive =
        isPolling || position.lastEventId !== before || performance.now() - openedAt > STEADY_MS;
      failures = reply && isAlive ? 0 : failures + 1;
      if (!position.lastEventId || this.stateless || stop.stopped || failures >= RESUME_TRIES) {
        throw new Error(DROPPED);
      }
      await stop.sleep(retryDelay(position, failures));
      reply = await this.get(position, stop).catch(() => undefined);
    }
  }

  /** Keeps open the stream on which the server speaks unasked, if it offers one. */
  private async listen(): Promise<void> {
    const stop = this.closed;
    const position: Position = {};
    this.listening = true;
    for (let failures = 0, everOpen = false; !stop.stopped; failures++) {
      const [before, openedAt] = [position.lastEventId, performance.now()];
      const reply = await this.get(position, stop).catch(() => undefined);
      if (reply && isOk(reply) && isEventStream(reply)) {
        everOpen = true;
        await this.read(reply, position).catch(() => {});
        if (position.lastEventId !== before || performance.now() - openedAt > STEADY_MS) failures = 0;
      } else if (reply && !everOpen && reply.status < 500 && reply.status !== 429) {
        reply.body.destroy();
        break;
      } else if (reply) {
        if ((await this.refusal(reply)) instanceof SessionGone) this.expired();
        // The server may have forgotten that event, and would refuse it for ever.
        if (reply.status === 400) position.lastEventId = undefined;
      }
      await stop.sleep(retryDelay(position, failures));
    }
    this.listening = false;
  }
}
