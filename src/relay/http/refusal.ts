import { asObject, asString } from '../../record/json.ts';
import { messagesIn } from '../messages.ts';
import { readBody } from './bodies.ts';
import type { Exchange } from './exchange.ts';
import type { Reply } from './request.ts';

const MAX_ERROR_BYTES = 1 << 20;
const ERROR_BODY_MS = 2000;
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
    const text = await readBody(body, ERROR_BODY_MS, MAX_ERROR_BYTES).catch(() => Buffer.alloc(0));
    return new Refusal(status, text, headers['www-authenticate']?.toString());
  }
}

export const isDenial = (error: unknown): error is Refusal =>
  error instanceof Refusal && (error.status === 401 || error.status === 403);

export function saysSessionIsGone({ status, message, body }: Refusal, exchange?: Exchange): boolean {
  // The specification says 404. Servers modelled on the SDK's examples say 400, in these words.
  if (status === 400) return message.includes('No valid session ID');
  // A 404 that answers the request may come from a tool that has run.
  return status === 404 && (/session/i.test(message) || !exchange?.isAnsweredBy(body));
}
