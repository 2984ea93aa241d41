import { subscribe } from 'node:diagnostics_channel';
import type { IncomingMessage } from 'node:http';
import { DiagLogLevel, diag } from '@opentelemetry/api';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import type { ReadableSpan } from '@opentelemetry/sdk-trace-base';
import { cutText } from '../../record/cut.ts';
import { UserError } from '../../user-error.ts';
import { warn } from '../terminal.ts';

const WARNING_LENGTH = 300;
const LONGEST_RETRY_AFTER_MS = 86_400_000;

const FIXES: Record<number, string> = {
  401: 'Set its credentials in OTEL_EXPORTER_OTLP_HEADERS.',
  403: 'Check its credentials in OTEL_EXPORTER_OTLP_HEADERS.',
  404: 'Check the path, which usually ends in /v1/traces.',
  415: 'It must accept OTLP as JSON.',
};

/** The collector is down or busy, and the exporter's own retries have run out. */
export class Unavailable extends UserError {
  constructor(
    message: string,
    readonly retryAfterMs: number,
  ) {
    super(message);
  }
}

/** Retry-After is in seconds, or a date. */
function retryAfterMs(response: IncomingMessage | undefined): number {
  const header = response?.headers['retry-after'] ?? '0';
  const ms = /^\d+$/.test(header) ? 1000 * Number(header) : Date.parse(header) - Date.now();
  return ms > 0 ? Math.min(ms, LONGEST_RETRY_AFTER_MS) : 0;
}

export function endpointOf(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:')
    throw new UserError('--otlp needs an http or https URL, such as http://localhost:4318.');
  if (url.pathname === '/') url.pathname = '/v1/traces';
  return url;
}

/** Speaks OTLP over HTTP. The exporter retries with backoff and honours Retry-After. */
export class Collector {
  /** Without the parts of the URL that may hold a credential. */
  readonly name: string;
  private readonly exporter: OTLPTraceExporter;
  private response?: IncomingMessage;

  constructor(endpoint: URL) {
    this.name = endpoint.origin + endpoint.pathname;
    // The exporter has no other way to say that a collector rejected part of a batch.
    const tell = (...parts: unknown[]) =>
      warn(cutText(parts.filter((part) => typeof part === 'string').join(' '), WARNING_LENGTH));
    diag.setLogger({ error: tell, warn: tell, info: tell, debug: tell, verbose: tell }, DiagLogLevel.WARN);
    // Nor does it pass on a Retry-After that is longer than its own timeout.
    subscribe('http.client.response.finish', (event) => {
      this.response = (event as { response: IncomingMessage }).response;
    });
    this.exporter = new OTLPTraceExporter({ url: endpoint.href });
  }

  async send(spans: ReadableSpan[]): Promise<void> {
    const earlier = this.response;
    const { error } = await new Promise<{ error?: Error & { code?: number | string } }>((resolve) =>
      this.exporter.export(spans, resolve),
    );
    if (!error) return;
    const { code, message } = error;
    if (typeof code === 'number') {
      const fix = FIXES[code] ?? 'Its log may say why.';
      throw new UserError(`${this.name} refused the spans with status ${code}. ${fix} No call is lost.`);
    }
    const response = this.response === earlier ? undefined : this.response;
    const cause = code ?? (response ? `status ${response.statusCode}` : message);
    const fix = response ? '' : ' Check that it is running and speaks OTLP over HTTP.';
    throw new Unavailable(
      `${this.name} did not take the spans (${cause}).${fix} No call is lost.`,
      retryAfterMs(response),
    );
  }

  close = () => this.exporter.shutdown();
}
