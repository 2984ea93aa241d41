import { isEventStream, readEvents } from './bodies.ts';
import type { Endpoint } from './endpoint.ts';
import type { Exchange, Inbox, Session } from './exchange.ts';
import { DROPPED, Refusal, SessionGone, saysSessionIsGone } from './refusal.ts';
import { isOk } from './request.ts';
import { Stop } from './stop.ts';

/** The HTTP+SSE transport of 2024-11-05: one stream names where to post, and carries every answer. */
export class LegacySseSession implements Session {
  private postTo?: URL;
  private readonly closed = new Stop();
  /** Ends the wait of each request that is owed an answer. */
  private readonly waiting = new Set<() => void>();

  constructor(
    private readonly endpoint: Endpoint,
    private readonly inbox: Inbox,
  ) {}

  /** Resolves to whether the server speaks this transport. */
  async open({ timeoutMs, stop }: Exchange): Promise<boolean> {
    const { url } = this.endpoint.target;
    stop.by(() => this.closed.now());
    const headers = { accept: 'text/event-stream' };
    const reply = await this.endpoint.request({ method: 'GET', headers, stop: this.closed, timeoutMs });
    if (isOk(reply) && isEventStream(reply)) {
      await new Promise<void>((resolve) => {
        setTimeout(resolve, timeoutMs).unref();
        const take = (type: string, data: Buffer) => {
          if (type === 'message') return this.inbox.receive(data);
          if (type !== 'endpoint') return undefined;
          this.postTo = URL.parse(data.toString(), url) ?? undefined;
          return void resolve();
        };
        const ended = () => this.close().then(resolve);
        readEvents(reply.body, {}, this.inbox.maxBytes, take).then(ended, ended);
      });
    }
    if (this.postTo?.origin === url.origin) return true;
    reply.body.destroy();
    if (this.postTo) throw new Error(`it asks for messages at another origin, ${this.postTo.origin}`);
    return false;
  }

  async post(exchange: Exchange): Promise<void> {
    if (this.closed.stopped) throw new SessionGone();
    const { body, timeoutMs, stop } = exchange;
    const headers = { 'content-type': 'application/json' };
    const reply = await this.endpoint.request(
      { method: 'POST', headers, body, timeoutMs, stop },
      this.postTo,
    );
    if (!isOk(reply)) {
      const refusal = await Refusal.of(reply);
      const gone = exchange.method !== 'initialize' && saysSessionIsGone(refusal, exchange);
      throw gone ? new SessionGone() : refusal;
    }
    reply.body.resume();
    if (!this.closed.stopped) {
      await new Promise<void>((resolve) => {
        this.waiting.add(resolve);
        exchange.answered.then(() => this.waiting.delete(resolve) && resolve());
      });
    }
    if (exchange.isOpen) throw new Error(DROPPED);
  }

  async close(): Promise<void> {
    this.closed.now();
    for (const giveUp of this.waiting) giveUp();
  }
}
