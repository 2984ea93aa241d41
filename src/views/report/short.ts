// The report as it is first seen: one screen, with the number, what needs attention and what to do next.
import { count, listOf, plural } from '../../base/wording.ts';
import type { ReportContext } from '../../reports/context.ts';
import type { Overview } from '../../reports/overview/shape.ts';
import { type Block, grid, list, section, toTerminal } from '../document.ts';
import { WAITS_NOTE } from '../sentences.ts';
import { failureNotes } from '../servers.ts';
import { timed } from '../units.ts';
import { attentionBlocks, comparisonBlocks, openingBlocks, titleOf } from './parts.ts';

const MAX_LINES = 40;

/** How many findings and servers to show. The first of these that fits is taken. */
const SIZES = [
  [8, 6],
  [7, 5],
  [6, 5],
  [6, 4],
  [5, 4],
  [5, 3],
  [4, 3],
  [3, 3],
  [3, 2],
  [2, 2],
  [1, 1],
] as const;

function busiestServers({ servers }: Overview, most: number): Block[] {
  const shown = servers.slice(0, most);
  const rows = shown.map((row) => [
    row.server_name,
    count(row.calls),
    count(row.errors),
    timed(row.p50_ms, row.includes_waits),
  ]);
  const footnote = shown.some(({ includes_waits }) => includes_waits) ? WAITS_NOTE : undefined;
  const title = shown.length < servers.length ? `Busiest of ${count(servers.length)} servers` : 'Server';
  return grid([title, 'Calls', 'Failed', 'Typical time'], 1, rows, { notes: failureNotes(shown), footnote });
}

/** The gaps that make the figures themselves too low. The full report has the others. */
function gapsInWords({ coverage, stores = [] }: Overview): string[] {
  const idle = stores.filter(({ calls }) => calls === 0).map(({ store }) => store);
  return [
    coverage.unreadable_lines > 0 &&
      `${plural(coverage.unreadable_lines, 'line')} of the log could not be read.`,
    coverage.stores_without_rules !== undefined &&
      `The rules of ${listOf(coverage.stores_without_rules, 1)} could not be read.`,
    idle.length > 0 && `No call came from ${listOf(idle, 1)}.`,
  ].filter((sentence) => sentence !== false);
}

function shortReport(overview: Overview, context: ReportContext, size: (typeof SIZES)[number]): Block[] {
  const [findings, servers] = size;
  const { comparison, calls, next_steps } = overview;
  const gaps = gapsInWords(overview);
  const more = `${titleOf(overview)}. More: \`mcp-attrib report --full${comparison ? ' --compare' : ''}${context.options.calls}\``;
  return [
    ...openingBlocks(overview, context),
    ...(gaps.length > 0 ? [{ text: gaps.join(' ') }] : []),
    ...attentionBlocks(overview, findings),
    ...(comparison ? comparisonBlocks(comparison, servers) : busiestServers(overview, servers)),
    ...(calls > 0 ? section('Next', list(next_steps)) : []),
    ...(calls > 0 ? [{ text: more }] : []),
  ];
}

export function renderShortReport(overview: Overview, context: ReportContext): string {
  const pages = SIZES.map((size) => toTerminal(shortReport(overview, context, size)));
  return pages.find((page) => page.split('\n').length <= MAX_LINES) ?? (pages.at(-1) as string);
}
