import { InvalidArgumentError, Option } from 'commander';
import { ANOMALY_KINDS } from '../../analysis/anomalies/index.ts';
import { UserError } from '../../base/errors.ts';
import { shifted } from '../../base/times.ts';
import { warn } from '../../base/warn.ts';
import { resolveStores } from '../../index/stores.ts';
import type { Filters } from '../../model/filters.ts';
import { queryReportContext } from '../../reports/context.ts';
import { queryComparison } from '../../reports/overview/comparison.ts';
import { queryOverview } from '../../reports/overview/overview.ts';
import type { Overview } from '../../reports/overview/shape.ts';
import { queryReportAppendix } from '../../reports/report-appendix.ts';
import { toMarkdown, toTerminal } from '../../views/document.ts';
import { fullReport } from '../../views/report/full.ts';
import { titleOf } from '../../views/report/parts.ts';
import { renderShortReport } from '../../views/report/short.ts';
import { print, type ReadingOptions, readingCommand, withFilters } from '../filter-options.ts';
import { lookups } from '../lookups.ts';
import { readFiltered } from '../read-filtered.ts';

const WEEK_MS = 7 * 86_400_000;

interface ReportOptions extends ReadingOptions {
  format: 'table' | 'markdown' | 'html';
  failOn?: string[];
  withArgs?: boolean;
  full?: boolean;
  compare?: boolean;
}

const FAILURES: Record<string, (overview: Overview) => boolean> = {
  collision: ({ collision_hits }) => collision_hits.length > 0,
  wrong: ({ wrong_server }) => wrong_server.wrong > 0,
  suspect: ({ wrong_server }) => wrong_server.wrong + wrong_server.suspect > 0,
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

/** A comparison needs a period of some length, which by default is a week. */
const withStart = ({ since, ...filters }: Filters) => ({
  since: since ?? shifted(filters.until ?? new Date().toISOString(), -WEEK_MS),
  ...filters,
});

async function report(options: ReportOptions): Promise<void> {
  const { format, json, compare } = options;
  const stores = resolveStores(options.store);
  const withValues = options.withArgs || json || format === 'table';
  const { overview, filters, appendix, context } = await readFiltered(
    stores,
    options,
    async (index, given) => {
      const compared = compare ? withStart(given) : undefined;
      const filters = compared ?? given;
      return {
        filters,
        overview: {
          ...queryOverview(index, stores, filters, { withValues, lookups }),
          comparison: compared && queryComparison(index, compared),
        },
        appendix:
          format === 'html' &&
          !json &&
          (await queryReportAppendix(index, stores, filters, { withValues, lookups })),
        context: queryReportContext(index, stores, filters, lookups),
      };
    },
  );
  const found = options.failOn?.filter((kind) => FAILURES[kind]?.(overview)) ?? [];
  if (found.length > 0) process.exitCode = 1;

  if (json) await print(`${JSON.stringify(overview, null, 2)}\n`);
  else if (appendix) {
    const { toHtml } = await import('../../views/html/report.ts');
    await print(toHtml({ overview, filters, context, ...appendix }, withValues));
  } else if (format === 'markdown')
    await print(`${toMarkdown([{ heading: titleOf(overview) }, ...fullReport(overview, context)])}\n`);
  else if (options.full) await print(`${toTerminal(fullReport(overview, context))}\n`);
  else await print(`${renderShortReport(overview, context)}\n`);

  if (options.failOn && overview.calls === 0)
    throw new UserError('--fail-on could not check: the period has no calls.');
  if (found.length > 0) warn(`--fail-on found: ${found.join(', ')}`);
}

export const command = withFilters(
  readingCommand('report', 'show what needs attention, and where the calls went', [
    'report --since 7d --compare',
    'report --since 24h --fail-on wrong,collision',
    'report --format html > report.html',
  ]),
)
  .addOption(
    new Option('--format <format>', 'how to print it')
      .choices(['table', 'markdown', 'html'])
      .default('table'),
  )
  .option('--full', 'print every section, and not just one screen')
  .option('--compare', 'set the period (default: the last 7 days) beside the one before it')
  .option('--with-args', 'keep argument values in markdown and HTML')
  .option(
    '--fail-on <kinds>',
    'exit 1 on collision, wrong, suspect, anomaly or a kind of anomaly',
    failureKinds,
  )
  .action(report);
