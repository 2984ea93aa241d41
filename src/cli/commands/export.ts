import { setTimeout as sleep } from 'node:timers/promises';
import { warn } from '../../base/warn.ts';
import { plural } from '../../base/wording.ts';
import { resolveStores } from '../../index/stores.ts';
import { Collector, parseEndpoint, Unavailable } from '../../outlets/otlp/collector.ts';
import { ExportLedger } from '../../outlets/otlp/ledger.ts';
import { type ExportJob, sendNewCalls } from '../../outlets/otlp/send.ts';
import { readOtlpSettings } from '../../outlets/otlp/settings.ts';
import { findUnknownNames, withWholeId } from '../../reports/filters.ts';
import { catchUpAndRead } from '../catch-up.ts';
import {
  parseFilters,
  print,
  type ReadingOptions,
  readingCommand,
  say,
  withFilters,
} from '../filter-options.ts';

const FOLLOW_MS = 1000;
const FIRST_PAUSE_MS = 5000;
const LONGEST_PAUSE_MS = 300_000;

interface ExportOptions extends ReadingOptions {
  otlp: string;
  follow?: boolean;
  withArgs?: boolean;
  resend?: boolean;
}

function printResult({ sent, waiting, collector }: ExportJob, json = false): Promise<void> {
  if (json) return print(`${JSON.stringify({ sent, waiting, url: collector.name })}\n`);
  const done = sent > 0 ? `Sent ${plural(sent, 'call')}` : 'No new calls to send';
  const later = waiting > 0 ? ` Left for later, as possibly still running: ${plural(waiting, 'call')}.` : '';
  return say(`${done} to ${collector.name}.${later}`);
}

/** Repeats `pass`, with growing pauses while the collector is down. A refusal ends it, since OTLP forbids retrying one. */
async function follow(pass: () => Promise<void>): Promise<never> {
  for (let pause = FIRST_PAUSE_MS; ; ) {
    try {
      await pass();
      pause = FIRST_PAUSE_MS;
      await sleep(FOLLOW_MS);
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
      const wait = Math.max(pause, error.retryAfterMs);
      warn(`${error.message} Trying again in ${Math.ceil(wait / 1000)} s.`);
      await sleep(wait);
      pause = Math.min(2 * pause, LONGEST_PAUSE_MS);
    }
  }
}

async function exportCalls(options: ExportOptions): Promise<void> {
  const stores = resolveStores(options.store);
  const filters = parseFilters(options);
  const endpoint = parseEndpoint(options.otlp);
  const ledger = new ExportLedger(stores, endpoint);
  const collector = new Collector(endpoint, readOtlpSettings());
  let isFirst = true;
  const pass = async () => {
    const job = { collector, ledger, filters, withArgs: Boolean(options.withArgs), sent: 0, waiting: 0 };
    await catchUpAndRead(stores, (index) => {
      if (isFirst) for (const sentence of findUnknownNames(index, filters)) warn(sentence);
      job.filters = withWholeId(index, filters);
      return sendNewCalls(index, job);
    });
    if (isFirst || job.sent > 0) await printResult(job, options.json);
    isFirst = false;
  };
  try {
    if (options.resend) ledger.forget();
    await (options.follow ? follow(pass) : pass());
  } finally {
    ledger.close();
  }
}

export const command = withFilters(
  readingCommand('export', 'send the calls to an OpenTelemetry collector, as spans', [
    'export --otlp http://localhost:4318',
    'export --otlp https://otel.example.com --since 7d --follow',
  ]),
)
  .requiredOption('--otlp <url>', 'an OTLP/HTTP endpoint; a bare host gets /v1/traces')
  .option('--follow', 'keep sending new calls')
  .option('--with-args', 'also send argument values and error text')
  .option('--resend', 'forget what this URL has been sent, and start again')
  .action(exportCalls);
