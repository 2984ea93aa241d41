// Posts spans to an OpenTelemetry collector as OTLP/JSON, and retries as that protocol asks.
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { errorCode, errorMessage, UserError } from '../../base/errors.ts';
import { asObject, asString } from '../../base/json.ts';
import { version } from '../../base/package.ts';
import { warn } from '../../base/warn.ts';
import { plural } from '../../base/wording.ts';
import { cutText } from '../../model/privacy/cut.ts';
import type { OtlpSettings } from './settings.ts';
import { type OtlpSpan, toExportRequest } from './span.ts';

const WARNING_LENGTH = 300;
const MAX_REPLY_LENGTH = 4 << 20;
const FIRST_BACKOFF_MS = 1000;
const LONGEST_RETRY_AFTER_MS = 86_400_000;
const RETRYABLE = [429, 502, 503, 504];

const FIXES: Record<number, string> = {
  401: 'Set its credentials in OTEL_EXPORTER_OTLP_HEADERS.',
  403: 'Check its credentials in OTEL_EXPORTER_OTLP_HEADERS.',
  404: 'Check the path, which usually ends in /v1/traces.',
  415: 'It must accept OTLP as JSON.',
};

/** The collector is down or busy, so the same spans may be sent again later. */
export class Unavailable extends UserError {
  constructor(
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

/** Retry-After is in seconds, or a date. */
function parseRetryAfter(header = '0'): number {
  const ms = /^\d+$/.test(header) ? 1000 * Number(header) : Date.parse(header) - Date.now();
  return ms > 0 ? Math.min(ms, LONGEST_RETRY_AFTER_MS) : 0;
}

/** Only a reply's warnings are of use, so one that is too long is dropped unread. */
async function readReply(response: IncomingMessage): Promise<unknown> {
  let text = '';
  for await (const chunk of response.setEncoding('utf8')) {
    text += chunk;
    if (text.length > MAX_REPLY_LENGTH) return undefined;
  }
  return JSON.parse(text);
}

export function parseEndpoint(text: string): URL {
  const url = URL.parse(text);
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:')
    throw new UserError('--otlp needs an http or https URL, such as http://localhost:4318.');
  if (url.pathname === '/') url.pathname = '/v1/traces';
  return url;
}

export class Collector {
  /** Without the parts of the URL that may hold a credential. */
  readonly name: string;

  constructor(
    private readonly endpoint: URL,
    private readonly settings: OtlpSettings,
  ) {
    this.name = endpoint.origin + endpoint.pathname;
  }

  /** Retries until the timeout would be passed, and then rejects with `Unavailable`. */
  async send(spans: OtlpSpan[]): Promise<void> {
    const { resource, gzip, timeoutMs } = this.settings;
    const json = JSON.stringify(toExportRequest(spans, resource));
    const body = gzip ? gzipSync(json) : Buffer.from(json);
    const signal = AbortSignal.timeout(Math.ceil(timeoutMs));
    const deadline = performance.now() + timeoutMs;
    for (let backoff = FIRST_BACKOFF_MS; ; backoff *= 1.5) {
      try {
        return await this.sendOnce(body, signal);
      } catch (error) {
        if (!(error instanceof Unavailable)) throw error;
        // The random part keeps many exporters from coming back at the same moment.
        const pause = error.retryAfterMs || backoff * (0.8 + 0.4 * Math.random());
        if (performance.now() + pause > deadline) throw error;
        await sleep(pause);
      }
    }
  }

  private async sendOnce(body: Buffer, signal: AbortSignal): Promise<void> {
    const notTaken = (cause: string) => `${this.name} did not take the spans (${cause}).`;
    const response = await this.post(body, signal).catch((error) => {
      const cause = signal.aborted ? 'it timed out' : (errorCode(error) ?? errorMessage(error));
      throw new Unavailable(
        `${notTaken(cause)} Check that it is running and speaks OTLP over HTTP. No call is lost.`,
      );
    });
    const status = response.statusCode as number;
    const reply = await readReply(response).catch(() => undefined);
    if (RETRYABLE.includes(status))
      throw new Unavailable(
        `${notTaken(`status ${status}`)} No call is lost.`,
        parseRetryAfter(response.headers['retry-after']),
      );
    if (status >= 300) {
      const fix = FIXES[status] ?? 'Its log may say why.';
      throw new UserError(`${this.name} refused the spans with status ${status}. ${fix} No call is lost.`);
    }
    const { rejectedSpans, errorMessage: reason } = asObject(asObject(reply).partialSuccess);
    const [rejected, message] = [Number(rejectedSpans) || 0, cutText(asString(reason) ?? '', WARNING_LENGTH)];
    if (rejected > 0)
      warn(`${this.name} rejected ${plural(rejected, 'span')}: ${message || 'it gave no reason'}`);
    else if (message) warn(`${this.name} took the spans, with a warning: ${message}`);
  }

  private post(body: Buffer, signal: AbortSignal): Promise<IncomingMessage> {
    const { gzip, tls } = this.settings;
    const headers = {
      'user-agent': `mcp-attrib/${version}`,
      ...this.settings.headers,
      'content-type': 'application/json',
      ...(gzip && { 'content-encoding': 'gzip' }),
    };
    const { request } = this.endpoint.protocol === 'https:' ? https : http;
    return new Promise((resolve, reject) => {
      request(this.endpoint, { method: 'POST', headers, signal, ...tls }, resolve)
        .on('error', reject)
        .end(body);
    });
  }
}
