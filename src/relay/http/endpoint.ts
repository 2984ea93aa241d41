import { Credentials } from '../../oauth/credentials.ts';
import { asObject, asString } from '../../record/json.ts';
import { messagesIn } from '../messages.ts';
import { readBody } from './bodies.ts';
import { type Reply, type Request, request } from './request.ts';
import type { Target } from './target.ts';

const MAX_REDIRECTS = 5;
const MAX_ERROR_BYTES = 1 << 20;
const MAX_QUOTED_LENGTH = 200;

export const DROPPED = 'the connection closed before the answer came';

/** The server has no such session, and so did nothing with the message. */
export class SessionGone extends Error {
  constructor() {
    super('it no longer knows this session');
  }
}

/** The server answered with a status that is no success. */
export class Refusal extends Error {
  /** The JSON-RPC error in the body, if there is one. */
  readonly error;

  constructor(
    readonly status: number,
    readonly body: Buffer,
    readonly challenge?: string,
  ) {
    const { error } = messagesIn(body)[0] ?? {};
    const text = (asString(asObject(error).message) ?? body.toString()).trim();
    // A longer text is left out, not cut: half a secret would escape masking.
    const quoted = text && text.length <= MAX_QUOTED_LENGTH && !text.startsWith('<') ? `: ${text}` : '';
    super(`it answered HTTP ${status}${quoted}`);
    this.error = asObject(error);
  }

  static async of({ status, headers, body }: Reply): Promise<Refusal> {
    const text = await readBody(body, MAX_ERROR_BYTES).catch(() => Buffer.alloc(0));
    return new Refusal(status, text, headers['www-authenticate']?.toString());
  }
}

/** Sends requests to one server with its headers and login, and never to another origin. */
export class Endpoint {
  readonly credentials?: Credentials;

  /** A login from `store` is used, unless the entry has an Authorization header of its own. */
  constructor(
    readonly target: Target,
    store?: string,
  ) {
    if (store && !target.headers.authorization) this.credentials = new Credentials(target, store);
  }

  async request(options: Request, url = this.target.url): Promise<Reply> {
    const { credentials } = this;
    let login = await credentials?.current();
    let reply = await this.follow(url, options, login?.tokens.access_token);
    if (reply.status === 401 && login) {
      // A request that was not let in has not been carried out, so it may go again.
      reply.body.destroy();
      login = await credentials?.replace(login);
      reply = await this.follow(url, options, login?.tokens.access_token);
    }
    if (reply.status !== 401 && reply.status !== 403) return reply;
    const refusal = await Refusal.of(reply);
    throw credentials?.signInFor(refusal, login) ?? refusal;
  }

  private async follow(first: URL, options: Request, token: string | undefined): Promise<Reply> {
    const headers = { ...this.target.headers, ...options.headers };
    if (token) headers.authorization = `Bearer ${token}`;
    for (let url = first, hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const reply = await request(url, { ...options, headers });
      const { status, headers: replied } = reply;
      if (status < 300 || status >= 400 || !replied.location) return reply;
      reply.body.destroy();
      url = new URL(replied.location, url);
      if (url.origin !== this.target.url.origin) {
        throw new Error(
          `it redirects to another origin, ${url.origin}. If you trust that, put it in the URL`,
        );
      }
      // After any other redirect, a POST may have been carried out.
      if (options.method === 'POST' && status !== 307 && status !== 308) {
        throw new Error(`it redirects with HTTP ${status}, which a call cannot follow. Use the final URL`);
      }
    }
    throw new Error('it redirects in a circle');
  }
}
