// Takes a stdio client's lines to a remote server, and answers each request that the server does not.

import { asObject } from '../../base/json.ts';
import { printable } from '../../base/printable.ts';
import { maskKnown } from '../../model/privacy/mask.ts';
import type { RequestId } from '../messages.ts';
import { HttpError } from '../net/refusal.ts';
import { HttpConnection } from './connection.ts';
import type { Endpoint } from './endpoint.ts';
import { Exchange } from './exchange.ts';
import { describeFailure } from './failure.ts';
import type { Inbox } from './inbox.ts';
import { statelessVersion } from './param-headers.ts';

const INTERNAL_ERROR = -32603;
/** For the model, which would otherwise repeat a write that may have been made. */
const NOT_REPEATED = 'The call may have been carried out, so it was not sent again.';

export class Bridge {
  private readonly connection: HttpConnection;
  private readonly underWay = new Set<Promise<void>>();
  /** Requests travel side by side, but none may overtake the handshake. */
  private handshake?: Promise<void>;
  private stateless = false;
  private lastWarning = '';

  constructor(
    private readonly endpoint: Endpoint,
    private readonly inbox: Inbox,
    private readonly warn: (message: string) => void,
  ) {
    this.connection = new HttpConnection(endpoint, inbox, (text) => this.warnOnce(text));
  }

  /** `body` is one line, without its ending. */
  send(body: Buffer): void {
    const exchange = new Exchange(body);
    const { method, params } = exchange;
    if (exchange.isOpen) this.stateless = statelessVersion(params) !== undefined;
    const cancelled =
      method === 'notifications/cancelled' ? this.inbox.cancel(params.requestId as RequestId) : undefined;
    const hangUp = () => cancelled?.isOpen === false && cancelled.abort();
    // Without a session, hanging up is how a request is cancelled.
    if (method === 'notifications/cancelled' && this.stateless) return void hangUp();

    const handshake = exchange.messages[0]?.method ? this.handshake : undefined;
    const send = () => this.connection.send(exchange);
    const sent = this.inbox
      .track(exchange, handshake ? () => handshake.then(send) : send)
      .catch((error) => this.fail(exchange, error))
      .then(() => {
        hangUp();
        this.underWay.delete(sent);
        if (this.handshake === sent) this.handshake = undefined;
      });
    if (method === 'initialize' || method === 'notifications/initialized') this.handshake = sent;
    if (!exchange.isSubscription) this.underWay.add(sent);
  }

  /** Resolves when all that was sent so far has been answered. */
  async finish(): Promise<void> {
    await Promise.all(this.underWay);
  }

  async close(): Promise<void> {
    this.inbox.close();
    // A refresh token may work only once, so its successor must reach the store.
    await Promise.allSettled([this.connection.close(), this.endpoint.credentials?.refreshing]);
  }

  private fail(exchange: Exchange, error: unknown): void {
    if (this.inbox.closed) return;
    const httpError = error instanceof HttpError ? error : undefined;
    const doubt = exchange.hasToolCall && exchange.inDoubt ? ` ${NOT_REPEATED}` : '';
    // The server's own answer is the best one, whatever status it came with.
    if (httpError && exchange.isAnsweredBy(httpError.body)) this.inbox.receive(httpError.body, exchange);
    if (exchange.ids.size > 0 && !exchange.isOpen) return;

    const text = describeFailure(this.endpoint.target, error);
    const { code, data } = asObject(httpError?.error);
    this.inbox.fail(exchange, {
      code: typeof code === 'number' ? code : INTERNAL_ERROR,
      message: `mcp-attrib: ${text}${doubt}`,
      ...(data !== undefined && { data }),
    });
    // An older server is expected to refuse the probe for a newer revision.
    if (!(httpError && exchange.method === 'server/discover')) this.warnOnce(text);
  }

  private warnOnce(text: string): void {
    if (text !== this.lastWarning) this.warn(printable(maskKnown(text, this.endpoint.target.secrets)));
    this.lastWarning = text;
  }
}
