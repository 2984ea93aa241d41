// The errors for an HTTP status that is no success.
import { asObject, asString } from '../../base/json.ts';
import { messagesIn } from '../messages.ts';
import { readBody } from './bodies.ts';
import type { Reply } from './request.ts';

const MAX_ERROR_BYTES = 1 << 20;
const ERROR_BODY_MS = 2000;
const MAX_QUOTED_LENGTH = 200;

/** The server has no such session, so a new one is needed. */
export class SessionGone extends Error {
  constructor() {
    super('it no longer knows this session');
  }
}

export class HttpError extends Error {
  /** The JSON-RPC error in the body, if there is one. */
  readonly error;

  constructor(
    readonly status: number,
    readonly body: Buffer,
    /** The WWW-Authenticate header. */
    readonly challenge?: string,
  ) {
    const { error } = messagesIn(body)[0] ?? {};
    const text = (asString(asObject(error).message) ?? body.toString()).trim();
    // A longer text is left out, not cut: half a secret would escape masking.
    const quoted = text && text.length <= MAX_QUOTED_LENGTH && !text.startsWith('<') ? `: ${text}` : '';
    super(`it answered HTTP ${status}${quoted}`);
    this.error = asObject(error);
  }

  static async read({ status, headers, body }: Reply): Promise<HttpError> {
    const timer = setTimeout(() => body.destroy(), ERROR_BODY_MS);
    const text = await readBody(body, MAX_ERROR_BYTES).catch(() => Buffer.alloc(0));
    clearTimeout(timer);
    return new HttpError(status, text, headers['www-authenticate']?.toString());
  }

  /** The specification says 404. Servers modelled on the SDK's examples say 400, in these words. */
  get suggestsSessionIsGone(): boolean {
    return this.status === 404 || (this.status === 400 && this.message.includes('No valid session ID'));
  }
}

export const isDenial = (error: unknown): error is HttpError =>
  error instanceof HttpError && (error.status === 401 || error.status === 403);
