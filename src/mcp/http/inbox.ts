// The only way from a remote server to the client. It lets one response through for each request, and no more.
import { once } from 'node:events';
import { stringifyExact } from '../../base/exact-json.ts';
import { asObject, type Json, type JsonObject } from '../../base/json.ts';
import { messagesIn, type RequestId } from '../messages.ts';
import { asLine } from '../net/bodies.ts';
import { without } from '../splice.ts';
import { timeoutsFromEnv } from './deadline.ts';
import type { Exchange } from './exchange.ts';

const MAX_MESSAGE_BYTES = 256 << 20;

/** Returns a promise while the client is behind with its reading. */
export type Deliver = (line: Buffer) => Promise<void> | undefined;

const progressTokens = ({ messages }: Exchange) =>
  messages.flatMap(({ params }) => asObject(asObject(params)._meta).progressToken ?? []);

export class Inbox {
  private readonly running = new Set<Exchange>();
  private readonly byId = new Map<RequestId, Exchange>();
  private readonly byProgressToken = new Map<Json | undefined, Exchange>();
  closed = false;

  /** A message is held until it is whole, so `maxBytes` keeps one that never ends from filling the memory. */
  constructor(
    private readonly deliver: Deliver,
    readonly maxBytes = MAX_MESSAGE_BYTES,
    private readonly timeouts = timeoutsFromEnv(),
  ) {}

  /**
   * Expects the exchange's responses while `send` runs. It rejects at the exchange's deadline whatever `send` is
   * waiting for, so no transport can leave a request hanging.
   */
  async track(exchange: Exchange, send: () => Promise<void>): Promise<void> {
    if (this.closed) throw new Error('the connection is closed');
    const { signal, ids } = exchange;
    const tokens = progressTokens(exchange);
    this.running.add(exchange);
    for (const id of ids) this.byId.set(id, exchange);
    for (const token of tokens) this.byProgressToken.set(token, exchange);
    const deadline = exchange.startDeadline(this.timeouts);
    try {
      await Promise.race([once(signal, 'abort'), send()]);
      signal.throwIfAborted();
    } catch (error) {
      // This hangs up, and keeps `send` from sending anything later. An earlier reason stays in place.
      exchange.abort(error);
      throw signal.reason;
    } finally {
      deadline.clear();
      this.running.delete(exchange);
      for (const id of ids) if (this.byId.get(id) === exchange) this.byId.delete(id);
      for (const token of tokens) this.byProgressToken.delete(token);
    }
  }

  /** Stops every request that is under way, and any that follows. */
  close(): void {
    this.closed = true;
    for (const exchange of this.running) exchange.abort();
  }

  /** `via` is the exchange on whose HTTP reply this came. */
  receive(json: Buffer, via?: Exchange): Promise<void> | undefined {
    const line = asLine(json);
    const messages = messagesIn(line);
    const dropped = messages.flatMap((message, index) => (this.accept(message, via) ? [] : [index]));
    if (dropped.length === messages.length) return undefined;
    return this.deliver(dropped.length === 0 ? line : (without(line, dropped) as Buffer));
  }

  /** The client wants no response to this request. Returns the exchange that made it. */
  cancel(id: RequestId): Exchange | undefined {
    const exchange = this.byId.get(id);
    exchange?.settle(id);
    return exchange;
  }

  /** Answers what is left of an exchange, in the server's place. */
  fail(exchange: Exchange, error: JsonObject): void {
    const responses = [...exchange.unanswered].map((id) => ({ jsonrpc: '2.0', id, error }));
    const answer = exchange.messages.length > 1 ? responses : responses[0];
    if (exchange.isOpen) this.receive(Buffer.from(stringifyExact(answer)), exchange);
  }

  /** Whether the client gets this message. A response that is late, repeated or unasked for is dropped. */
  private accept(message: JsonObject, via?: Exchange): boolean {
    if (!('result' in message || 'error' in message)) {
      if (!('method' in message)) return false;
      (this.byProgressToken.get(asObject(message.params).progressToken) ?? via)?.noteProgress();
      return true;
    }
    const id = message.id as RequestId;
    const exchange = via?.ids.has(id) ? via : this.byId.get(id);
    if (!exchange?.unanswered.has(id)) return false;
    exchange.settle(id, message);
    return !exchange.internal;
  }
}
