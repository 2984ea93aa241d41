// A remote server as its client knows it: one connection, however many sessions and whichever transport it takes.
import { asObject, type JsonObject } from '../../base/json.ts';
import { type Channel, listPages } from '../handshake.ts';
import { HttpError, SessionGone } from '../net/refusal.ts';
import type { Endpoint } from './endpoint.ts';
import { Exchange, type HttpSession } from './exchange.ts';
import type { Inbox } from './inbox.ts';
import { LegacySseSession } from './legacy-sse.ts';
import { ParamHeaders, statelessVersion } from './param-headers.ts';
import { StreamableSession } from './streamable.ts';

const HEADER_MISMATCH = -32020;
const SETTING_UP = ['initialize', 'notifications/initialized', 'logging/setLevel'];
const MAYBE_LEGACY = [400, 404, 405];

export class HttpConnection implements Channel {
  private session: HttpSession;
  private readonly mirror: ParamHeaders;
  /** What the client has said to set its session up, to be said again to a new one. */
  private readonly setup = new Map<string, Buffer>();
  private renewal?: Promise<void>;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly inbox: Inbox,
    warn: (message: string) => void = () => {},
  ) {
    this.mirror = new ParamHeaders((text) => warn(`${endpoint.target.name}: ${text}`));
    this.session = this.newStreamableSession();
  }

  /** Resolves once every request in the exchange has its response. */
  async send(exchange: Exchange): Promise<void> {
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
    const exchange = Exchange.internalRequest(method, params);
    await this.inbox.track(exchange, () => this.send(exchange));
    return exchange.response ?? {};
  }

  notify(method: string): Promise<void> {
    const exchange = Exchange.internalNotification(method);
    return this.inbox.track(exchange, () => this.send(exchange));
  }

  close(): Promise<void> {
    return this.session.close();
  }

  private newStreamableSession(): HttpSession {
    const expired = () => this.renew(session).catch(() => {});
    const session: HttpSession = new StreamableSession(this.endpoint, this.inbox, this.mirror, expired);
    return session;
  }

  private async open(initialize: Exchange): Promise<void> {
    initialize.signal.throwIfAborted();
    this.session.close();
    this.session = this.newStreamableSession();
    try {
      await this.session.post(initialize);
    } catch (error) {
      if (!(error instanceof HttpError && MAYBE_LEGACY.includes(error.status))) throw error;
      const legacy = new LegacySseSession(this.endpoint, this.inbox);
      if (!(await legacy.open(initialize))) throw error;
      this.session = legacy;
      await legacy.post(initialize);
    }
  }

  /** Mends the cause of a refusal and sends the request again, but only if the server did nothing with it. */
  private async recover(exchange: Exchange, session: HttpSession, error: unknown): Promise<void> {
    const { method, params } = exchange;
    if (error instanceof SessionGone) {
      // A notification or a response was about the old session.
      if (!exchange.isOpen) return;
      await this.renew(session);
    } else if (error instanceof HttpError && error.status === 400 && error.error.code === HEADER_MISMATCH) {
      if (method !== 'tools/call' || !statelessVersion(params)) throw error;
      // The client works from a cached list, so the tool's schema has not passed through here.
      const headers = () => JSON.stringify(this.mirror.headers(method, params));
      const sent = headers();
      const { progressToken, ..._meta } = asObject(params._meta);
      await listPages(this, { _meta }).catch(() => {});
      if (headers() === sent) throw error;
    } else throw error;
    if (exchange.mayHaveRun) throw error;
    await this.session.post(exchange);
  }

  private remember({ method, params, body, response }: Exchange): void {
    if (response?.error || statelessVersion(params)) return;
    if (method === 'resources/subscribe') this.setup.set(`resource ${params.uri}`, body);
    else if (method === 'resources/unsubscribe') this.setup.delete(`resource ${params.uri}`);
    else if (method && SETTING_UP.includes(method)) this.setup.set(method, body);
  }

  /** However many calls find a session gone, one new one is made. If that fails, the next call tries again. */
  private async renew(gone: HttpSession): Promise<void> {
    const replay = async () => {
      for (const body of [...this.setup.values()]) {
        const exchange = new Exchange(body, true);
        if (exchange.method === 'initialize') {
          await this.inbox.track(exchange, () => this.open(exchange));
          if (exchange.response?.error) throw new SessionGone();
        } else {
          // A subscription that is refused by now must not keep every call from its server.
          await this.inbox
            .track(exchange, () => this.session.post(exchange))
            .catch((error) => exchange.isOpen || Promise.reject(error));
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
