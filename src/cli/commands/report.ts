import { InvalidArgumentError, Option } from 'commander';
import { ANOMALY_KINDS } from '../../analysis/anomalies/index.ts';
import { UserError } from '../../base/errors.ts';
import { warn } from '../../base/warn.ts';
import { resolveStores, storeOptions } from '../../index/stores.ts';
import { queryContestedNames, queryOverview } from '../../reports/overview/overview.ts';
import type { Overview } from '../../reports/overview/shape.ts';
import { hasCalls } from '../../reports/status.ts';
import { toMarkdown, toTerminal } from '../../views/document.ts';
import { reportBlocks, withStoreOptions } from '../../views/report.ts';
import { catchUpAndRead } from '../catch-up.ts';
import { parseFilters, print, type ReadingOptions, readingCommand, withFilters } from '../filter-options.ts';
import { lookups } from '../lookups.ts';

interface ReportOptions extends ReadingOptions {
  format: 'table' | 'markdown' | 'html';
  failOn?: string[];
  withArgs?: boolean;
}

const FAILURES: Record<string, (overview: Overview) => boolean> = {
  collision: ({ collision_hits }) => collision_hits.length > 0,
  wrong: ({ wrong_server }) => wrong_server.wrong > 0,
  anomaly: ({ anomalies }) => anomalies.length > 0,
  ...Object.fromEntries(
    ANOMALY_KINDS.map((kind) => [
      kind,
      ({ anomalies }: Overview) => anomalies.some((group) => group.kind === kind),
    ]),
  ),
};

function failureKinds(text: string, earlier: string[] = []): string[] {
  const kinds = text.split(',').map((kind) => kind.trim());
  if (kinds.every((kind) => Object.hasOwn(FAILURES, kind))) return [...earlier, ...kinds];
  throw new InvalidArgumentError(`Choose from ${Object.keys(FAILURES).join(', ')}.`);
}

async function report(options: ReportOptions): Promise<void> {
  const stores = resolveStores(options.store);
  const filters = parseFilters(options);
  const withValues = options.withArgs || options.json || options.format === 'table';
  const { overview, contested, anyCalls } = await catchUpAndRead(stores, (index) => ({
    overview: queryOverview(index, stores, filters, { withValues, lookups }),
    contested: options.format === 'html' ? queryContestedNames(index, filters) : [],
    anyCalls: hasCalls(index),
  }));
  const found = options.failOn?.filter((kind) => FAILURES[kind]?.(overview)) ?? [];
  if (found.length > 0) process.exitCode = 1;

  const blocks = reportBlocks(overview, anyCalls);
  if (options.json) await print(`${JSON.stringify(overview, null, 2)}\n`);
  else if (options.format === 'html')
    await print((await import('../../views/html/report.ts')).toHtml(overview, contested, filters));
  else if (options.format === 'markdown') await print(`${toMarkdown(blocks)}\n`);
  else await print(`${toTerminal(withStoreOptions(blocks, storeOptions(stores)))}\n`);

  if (options.failOn && overview.calls === 0)
    throw new UserError('--fail-on could not check: the period has no calls.');
  if (found.length > 0) warn(`--fail-on found: ${found.join(', ')}`);
}

export const command = withFilters(
  readingCommand('report', 'show what needs attention, and where the calls went', [
    'report --since 7d',
    'report --since 24h --fail-on wrong,collision',
    'report --format html > report.html',
  ]),
)
  .addOption(
    new Option('--format <format>', 'how to print it')
      .choices(['table', 'markdown', 'html'])
      .default('table'),
  )
  .option('--with-args', 'keep argument values in markdown and HTML')
  .option('--fail-on <kinds>', 'exit 1 on collision, wrong, anomaly or a kind of anomaly', failureKinds)
  .action(report);
