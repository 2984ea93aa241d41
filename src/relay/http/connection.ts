import { randomUUID } from 'node:crypto';
import { asObject, type JsonObject } from '../../record/json.ts';
import { type Channel, listPages } from '../questions.ts';
import type { Endpoint } from './endpoint.ts';
import { Exchange, type Inbox, type Session } from './exchange.ts';
import { LegacySseSession } from './legacy-sse.ts';
import { Mirror, statelessVersion } from './mirror.ts';
import { Refusal, SessionGone } from './refusal.ts';
import { StreamableSession } from './streamable.ts';

const HEADER_MISMATCH = -32020;
const SETTING_UP = ['initialize', 'notifications/initialized', 'logging/setLevel'];
const MAYBE_LEGACY = [400, 404, 405];

/** A server as its client knows it: one connection, however many sessions and whichever transport it takes. */
export class Connection implements Channel {
  private session: Session;
  private readonly mirror = new Mirror();
  /** What the client has said to set its session up, to be said again to a new one. */
  private readonly setup = new Map<string, Buffer>();
  private renewal?: Promise<void>;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly inbox: Inbox,
  ) {
    this.session = this.streamable();
  }

  /** Resolves once every request in the exchange has its response. */
  async carry(exchange: Exchange): Promise<void> {
    if (exchange.method === 'initialize') {
      this.setup.clear();
      await this.open(exchange);
    } else {
      // A response goes at once, since the server may be waiting for it to finish the handshake.
      if (this.renewal && exchange.messages[0]?.method) await this.renewal;
      const { session } = this;
      await session.post(exchange).catch((error) => this.recover(exchange, session, error));
    }
    this.remember(exchange);
  }

  /** A request of the wrapper's own. */
  async request(method: string, params: JsonObject): Promise<JsonObject> {
    const exchange = Exchange.own({ id: `mcp-attrib-${randomUUID()}`, method, params });
    this.inbox.expect(exchange);
    await this.carry(exchange);
    return exchange.response ?? {};
  }

  notify(method: string): Promise<void> {
    return this.carry(Exchange.own({ method }));
  }

  close(): Promise<void> {
    return this.session.close();
  }

  private streamable(): Session {
    const expired = () => this.renew(session).catch(() => {});
    const session: Session = new StreamableSession(this.endpoint, this.inbox, this.mirror, expired);
    return session;
  }

  private async open(initialize: Exchange): Promise<void> {
    this.session.close();
    this.session = this.streamable();
    try {
      await this.session.post(initialize);
    } catch (error) {
      if (!(error instanceof Refusal && MAYBE_LEGACY.includes(error.status))) throw error;
      const legacy = new LegacySseSession(this.endpoint, this.inbox);
      if (!(await legacy.open(initialize))) throw error;
      this.session = legacy;
      await legacy.post(initialize);
    }
  }

  /** Sends a message again only where the server has said that it did nothing with it. */
  private async recover(exchange: Exchange, session: Session, error: unknown): Promise<void> {
    const { method, params } = exchange;
    if (error instanceof SessionGone) {
      // A notification or a response was about the old session.
      if (!exchange.isOpen) return;
      await this.renew(session);
    } else if (error instanceof Refusal && error.status === 400 && error.error.code === HEADER_MISMATCH) {
      if (method !== 'tools/call' || !statelessVersion(params)) throw error;
      // The client works from a cached list, so the tool's schema has not passed through here.
      const headers = () => JSON.stringify(this.mirror.headers(method, params));
      const sent = headers();
      const { progressToken, ..._meta } = asObject(params._meta);
      await listPages(this, { _meta }).catch(() => {});
      if (headers() === sent) throw error;
    } else throw error;
    if (exchange.isOpen) await this.session.post(exchange);
  }

  private remember({ method, params, body, response }: Exchange): void {
    if (response?.error || statelessVersion(params)) return;
    if (method === 'resources/subscribe') this.setup.set(`resource ${params.uri}`, body);
    else if (method === 'resources/unsubscribe') this.setup.delete(`resource ${params.uri}`);
    else if (method && SETTING_UP.includes(method)) this.setup.set(method, body);
  }

  /** However many calls find a session gone, one new one is made. If that fails, the next call tries again. */
  private async renew(gone: Session): Promise<void> {
    const replay = async () => {
      for (const body of [...this.setup.values()]) {
        const exchange = new Exchange(body, true);
        this.inbox.expect(exchange);
        if (exchange.method === 'initialize') {
          await this.open(exchange);
          if (exchange.response?.error) throw new SessionGone();
        } else {
          // A subscription that is refused by now must not keep every call from its server.
          await this.session.post(exchange).catch((error) => exchange.isOpen || Promise.reject(error));
        }
      }
    };
    if (!this.renewal && this.session === gone) {
      this.renewal = replay()
        .catch((error) => {
          this.session.close();
          throw error;
        })
        .finally(() => {
          this.renewal = undefined;
        });
    }
    await this.renewal;
  }
}
