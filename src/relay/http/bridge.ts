import { asObject } from '../../record/json.ts';
import { maskKnown } from '../../record/mask.ts';
import type { RequestId } from '../messages.ts';
import { Connection } from './connection.ts';
import type { Endpoint } from './endpoint.ts';
import { type Deliver, Exchange, Inbox } from './exchange.ts';
import { describeFailure, mayHaveArrived } from './failure.ts';
import { statelessVersion } from './mirror.ts';
import { Refusal } from './refusal.ts';

const INTERNAL_ERROR = -32603;
const NOT_REPEATED = 'The call may have been carried out, so it was not sent again.';

/** Takes a stdio client's lines to a remote server, and sees to it that each request gets one answer. */
export class Bridge {
  private readonly inbox: Inbox;
  private readonly connection: Connection;
  private readonly underWay = new Set<Promise<void>>();
  /** Requests travel side by side, but none may overtake the handshake. */
  private handshake?: Promise<void>;
  private stateless = false;
  private lastWarning = '';

  constructor(
    private readonly endpoint: Endpoint,
    deliver: Deliver,
    private readonly warn: (message: string) => void,
  ) {
    this.inbox = new Inbox(deliver);
    this.connection = new Connection(endpoint, this.inbox);
  }

  /** `body` is one line, without its ending. */
  send(body: Buffer): void {
    const exchange = new Exchange(body);
    const { method, params } = exchange;
    if (exchange.isOpen) this.stateless = statelessVersion(params) !== undefined;
    const cancelled =
      method === 'notifications/cancelled' ? this.inbox.settle(params.requestId as RequestId) : undefined;
    const hangUp = () => cancelled?.isOpen === false && cancelled.stop.now();
    // Without a session, hanging up is how a request is cancelled.
    if (method === 'notifications/cancelled' && this.stateless) return void hangUp();

    this.inbox.expect(exchange);
    const carry = () => this.connection.carry(exchange).catch((error) => this.fail(exchange, error));
    const waits = this.handshake && exchange.messages[0]?.method;
    const carried = (waits ? (this.handshake as Promise<void>).then(carry) : carry()).then(() => {
      hangUp();
      this.underWay.delete(carried);
      if (this.handshake === carried) this.handshake = undefined;
    });
    if (method === 'initialize' || method === 'notifications/initialized') this.handshake = carried;
    // A subscription is open for as long as the client is there, and so is never waited for.
    if (method !== 'subscriptions/listen') this.underWay.add(carried);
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
    if (exchange.stop.stopped) return;
    const refusal = error instanceof Refusal ? error : undefined;
    // The server's own answer is the best one, whatever status it came with.
    const isAnswer = refusal && exchange.isAnsweredBy(refusal.body);
    if (isAnswer) this.inbox.receive(refusal.body, exchange);
    if (isAnswer && !exchange.isOpen) return;

    const { target } = this.endpoint;
    const text = describeFailure(target, error);
    const { code, data } = asObject(refusal?.error);
    const doubt = exchange.method === 'tools/call' && mayHaveArrived(error) ? ` ${NOT_REPEATED}` : '';
    this.inbox.fail(exchange, {
      code: typeof code === 'number' ? code : INTERNAL_ERROR,
      message: `mcp-attrib: ${text}${doubt}`,
      ...(data !== undefined && { data }),
    });
    // An older server is expected to refuse the probe for a newer revision.
    if (text === this.lastWarning || (refusal && exchange.method === 'server/discover')) return;
    this.lastWarning = text;
    this.warn(maskKnown(text, target.secrets));
  }
}
