import { stringifyExact } from '../../record/exact-json.ts';
import { asObject, asString, type JsonObject } from '../../record/json.ts';
import { messagesIn, type RequestId, requestId } from '../messages.ts';
import { asLine } from './bodies.ts';
import { Stop } from './stop.ts';

const MAX_MESSAGE_BYTES = 256 << 20;
const HANDSHAKE_TIMEOUT_S = 60;
const REQUEST_TIMEOUT_S = 3600;
const chosenTimeout = Math.min(Math.max(Number(process.env.MCP_ATTRIB_HTTP_TIMEOUT), 0), 2_000_000);

/** One line for the server, and the responses that are owed for it. */
export class Exchange {
  readonly messages: JsonObject[];
  /** Undefined for a batch, and for the client's response to a request of the server's. */
  readonly method?: string;
  readonly params: JsonObject;
  readonly unanswered = new Set<RequestId>();
  readonly answered: Promise<void>;
  readonly stop = new Stop();
  response?: JsonObject;
  private resolve = () => {};

  /** The responses to an `own` exchange are for the wrapper, and never reach the client. */
  constructor(
    readonly body: Buffer,
    readonly own = false,
  ) {
    this.messages = messagesIn(body);
    const only = this.messages.length === 1 ? this.messages[0] : undefined;
    this.method = asString(only?.method);
    this.params = asObject(only?.params);
    for (const { id, method } of this.messages) {
      if (method && requestId(id) !== undefined) this.unanswered.add(id as RequestId);
    }
    this.answered = new Promise((resolve) => {
      this.resolve = resolve;
    });
    if (!this.isOpen) this.resolve();
  }

  static own(message: JsonObject): Exchange {
    return new Exchange(Buffer.from(stringifyExact({ jsonrpc: '2.0', ...message })), true);
  }

  get isOpen(): boolean {
    return this.unanswered.size > 0;
  }

  /** A server that replies in JSON says nothing until the work is done, so a request may take long. */
  get timeoutMs(): number {
    const isWork = this.isOpen && this.method !== 'initialize' && this.method !== 'server/discover';
    return 1000 * (chosenTimeout || (isWork ? REQUEST_TIMEOUT_S : HANDSHAKE_TIMEOUT_S));
  }

  isAnsweredBy(json: Buffer): boolean {
    return messagesIn(json).some(({ id }) => this.unanswered.has(id as RequestId));
  }

  settle(id: RequestId, response?: JsonObject): void {
    this.unanswered.delete(id);
    this.response = response;
    if (!this.isOpen) this.resolve();
  }
}

/** Returns a promise while the client lags. */
export type Deliver = (line: Buffer) => Promise<void> | undefined;

/** Passes the server's messages on, and matches its responses with what was asked. */
export class Inbox {
  private readonly waiting = new Map<RequestId, Exchange>();
  private closed = false;

  /** A message is held until it is whole, so one that never ends must not fill the memory. */
  constructor(
    private readonly deliver: Deliver,
    readonly maxBytes = MAX_MESSAGE_BYTES,
  ) {}

  expect(exchange: Exchange): void {
    for (const id of exchange.unanswered) this.waiting.set(id, exchange);
    if (this.closed) exchange.stop.now();
  }

  /** Stops every request that is under way, and any that follows. */
  close(): void {
    this.closed = true;
    for (const exchange of this.waiting.values()) exchange.stop.now();
  }

  /** `via` is the exchange on whose reply this came. What is not JSON-RPC is dropped. */
  receive(json: Buffer, via?: Exchange): Promise<void> | undefined {
    const line = asLine(json);
    let forClient = false;
    for (const message of messagesIn(line)) {
      const isResponse = 'id' in message && ('result' in message || 'error' in message);
      const asked = isResponse ? this.settle(message.id as RequestId, message, via) : undefined;
      forClient ||= isResponse ? !asked?.own : 'method' in message;
    }
    return forClient ? this.deliver(line) : undefined;
  }

  /** Nothing more is owed for this request. Returns the exchange that made it. */
  settle(id: RequestId, response?: JsonObject, via?: Exchange): Exchange | undefined {
    const exchange = via?.unanswered.has(id) ? via : this.waiting.get(id);
    if (this.waiting.get(id) === exchange) this.waiting.delete(id);
    exchange?.settle(id, response);
    return exchange;
  }

  /** Answers what is left of an exchange, in the server's place. */
  fail(exchange: Exchange, error: JsonObject): void {
    const responses = [...exchange.unanswered].map((id) => ({ jsonrpc: '2.0', id, error }));
    const answer = exchange.messages.length > 1 ? responses : responses[0];
    if (exchange.isOpen) this.receive(Buffer.from(stringifyExact(answer)), exchange);
  }
}

/** One session with the server, over either transport. */
export interface Session {
  /** Resolves once every request in the exchange has its response. */
  post(exchange: Exchange): Promise<void>;
  close(): Promise<void>;
}
