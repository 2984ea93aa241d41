// The HTTP+SSE transport of 2024-11-05: one stream names where to post, and carries every answer.
import { setMaxListeners } from 'node:events';
import { isEventStream, readEvents } from '../net/bodies.ts';
import { SessionGone } from '../net/refusal.ts';
import { DROPPED, isOk } from '../net/request.ts';
import type { Endpoint } from './endpoint.ts';
import type { Exchange, HttpSession } from './exchange.ts';
import type { Inbox } from './inbox.ts';

export class LegacySseSession implements HttpSession {
  private postTo?: URL;
  private readonly closed = new AbortController();

  constructor(
    private readonly endpoint: Endpoint,
    private readonly inbox: Inbox,
  ) {
    // Each open request listens for the end of the stream.
    setMaxListeners(0, this.closed.signal);
  }

  /** Resolves to whether the server speaks this transport. */
  async open(initialize: Exchange): Promise<boolean> {
    const { url } = this.endpoint.target;
    initialize.signal.addEventListener('abort', () => this.close());
    const headers = { accept: 'text/event-stream' };
    const reply = await this.endpoint.request({ method: 'GET', headers, signal: this.closed.signal });
    if (isOk(reply) && isEventStream(reply)) {
      await new Promise<void>((resolve) => {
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
    if (this.closed.signal.aborted) throw new SessionGone();
    const headers = { 'content-type': 'application/json' };
    const reply = await this.endpoint.post(exchange, headers, exchange.method !== 'initialize', this.postTo);
    reply.body.resume();
    exchange.noteProgress();
    await exchange.waitForAnswers(this.closed.signal);
    if (exchange.isOpen) throw new Error(DROPPED);
  }

  async close(): Promise<void> {
    this.closed.abort();
  }
}
