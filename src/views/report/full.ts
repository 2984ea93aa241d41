// Every section of the report, for `--full` and for markdown.
import { groupBy } from '../../base/collections.ts';
import { count, listOf, plural } from '../../base/wording.ts';
import type { ReportContext } from '../../reports/context.ts';
import type { Latency, Overview, Rate, Usage } from '../../reports/overview/shape.ts';
import { type Block, grid, list, section } from '../document.ts';
import { boundsInWords } from '../rate.ts';
import { coverageNotes, WAITS_NOTE } from '../sentences.ts';
import { roughly, timed } from '../units.ts';
import { attentionBlocks, comparisonBlocks, openingBlocks, titleOf } from './parts.ts';

const MOST = { attention: 100, rows: 15, servers: 50, days: 31 };
const BAR_WIDTH = 16;

/** Draws a table. Past `most` rows, it names the query that has them all. */
type Grid = (
  titles: string[],
  textColumns: number,
  rows: string[][],
  query: string,
  most?: number,
) => Block[];

const gridFor =
  (options: string): Grid =>
  (titles, textColumns, rows, query, most = MOST.rows) => {
    const notes = [
      rows.slice(0, most).some((row) => row.slice(textColumns).some((cell) => cell.endsWith('*'))) &&
        WAITS_NOTE,
      rows.length > most &&
        `For ${count(rows.length - most)} more rows, run \`mcp-attrib query ${query}${options}\``,
    ];
    return grid(titles, textColumns, rows.slice(0, most), { footnote: notes.filter(Boolean).join(' ') });
  };

const namesOf = (tools: { tool_name: string }[]) => tools.map(({ tool_name }) => tool_name);

function wrongServer(overview: Overview, grid: Grid): Block[] {
  const rows = overview.wrong_server.pairs.map((pair) => [
    pair.tool_name,
    pair.server_name,
    pair.meant_server ?? '?',
    count(pair.wrong),
    count(pair.suspect),
  ]);
  return [
    ...boundsInWords(overview).map((text) => ({ text })),
    ...grid(['Tool', 'Went to', 'Meant for', 'Wrong', 'Suspect'], 3, rows, 'wrong-server-pairs'),
  ];
}

function collisions({ collision_hits, known_collisions }: Overview, grid: Grid): Block[] {
  const kind = (isWrite: boolean) => (isWrite ? 'write' : 'read');
  const hit = collision_hits.map(({ tool_name, is_write, hits, calls_by_server, fixed }) => {
    const servers = Object.entries(calls_by_server);
    const reached = servers
      .filter(([, calls]) => calls > 0)
      .map(([name, calls]) => (calls < hits ? `${name} (${count(calls)})` : name));
    const missed = servers.filter(([, calls]) => calls === 0).map(([name]) => name);
    return [
      fixed ? `${tool_name} (fixed)` : tool_name,
      kind(is_write),
      reached.join(', '),
      missed.join(', '),
      count(hits),
    ];
  });
  const waiting = [...groupBy(known_collisions, ({ servers }) => listOf(servers))].map(
    ([servers, tools]) => ({
      text: `No call yet, on ${servers}: ${listOf(namesOf(tools))}.`,
    }),
  );
  return [
    ...grid(['Tool', 'Kind', 'Got the calls', 'Never did', 'Calls'], 4, hit, 'collision-hits'),
    ...list(waiting),
  ];
}

function usage({ servers, tools, stores = [] }: Overview, grid: Grid): Block[] {
  const titles = ['Calls', 'Failed', 'Median', 'Slowest 5%', 'Tokens'];
  const figures = (row: Usage & Latency) => [
    count(row.calls),
    count(row.errors),
    timed(row.p50_ms, row.includes_waits),
    timed(row.p95_ms, row.includes_waits),
    roughly(row.result_tokens),
  ];
  const storeTitles = ['Store', 'Calls', 'Failed', 'Wrong', 'Suspect'];
  const byStore = stores.map((row) => [
    row.store,
    ...[row.calls, row.errors, row.wrong, row.suspect].map(count),
  ]);
  const byServer = servers.map((row) => [row.server_name, ...figures(row)]);
  const byTool = tools.map((row) => [row.tool_name, row.server_name, ...figures(row)]);
  return [
    ...section('By store', grid(storeTitles, 1, byStore, 'calls-by-store', MOST.servers)),
    ...section('By server', grid(['Server', ...titles], 1, byServer, 'calls-by-server', MOST.servers)),
    ...section('By tool', grid(['Tool', 'Server', ...titles], 2, byTool, 'calls-by-tool')),
  ];
}

function trend({ wrong_server, days }: Overview, grid: Grid): Block[] {
  const most = days.reduce((max, { calls }) => Math.max(max, calls), 1);
  const titles = ['Calls', 'Failed', ...(wrong_server.contested > 0 ? ['Wrong', 'Suspect'] : [])];
  const rows = days.map(({ day, calls, errors }, at) => {
    const { wrong, suspect } = wrong_server.by_day[at] as Rate;
    const figures = [calls, errors, wrong, suspect].slice(0, titles.length);
    return [day, ...figures.map(count), '█'.repeat(Math.ceil((BAR_WIDTH * calls) / most))];
  });
  return grid(['Day', ...titles, ''], 1, rows.reverse(), 'calls-by-day', MOST.days);
}

function unused({ unused: { servers, tools } }: Overview): Block[] {
  const idle = [...groupBy(tools, ({ server_name }) => server_name)]
    .filter(([server]) => !servers.includes(server))
    .map(([server, own]) => ({
      text: `${plural(own.length, 'tool')} of ${server}: ${listOf(namesOf(own), 3)}.`,
    }));
  const whole = { text: `${plural(servers.length, 'whole server')}: ${listOf(servers, 12)}.` };
  return list(servers.length > 0 ? [whole, ...idle] : idle);
}

export function fullReport(overview: Overview, context: ReportContext): Block[] {
  const { calls, twin_writes, anomalies, comparison, collision_hits, known_collisions } = overview;
  const grid = gridFor(context.options.calls);
  const twinRows = twin_writes.map((row) => [
    row.server_name,
    row.twins.join(', '),
    row.tool_name,
    row.call_id,
    count(row.writes),
  ]);
  const anomalyRows = anomalies.map((row) => [
    row.kind,
    row.server_name,
    row.tool_name ?? '',
    count(row.count),
  ]);
  const maybe = [...collision_hits, ...known_collisions].every(({ assumed }) => assumed)
    ? 'may not be able to'
    : 'cannot';
  return [
    ...openingBlocks(overview, context),
    ...attentionBlocks(overview, MOST.attention),
    ...(comparison ? comparisonBlocks(comparison, MOST.servers) : []),
    ...section('Next', calls > 0 ? list(overview.next_steps) : []),
    ...section('Verdicts', wrongServer(overview, grid)),
    ...section(`Collisions: tools that the client ${maybe} tell apart`, collisions(overview, grid)),
    ...section(
      'Writes to servers that have the same tools',
      grid(['Server', 'Same tools as', 'Tool', 'Example', 'Writes'], 4, twinRows, 'twin-writes'),
    ),
    ...section('Anomalies', grid(['Kind', 'Server', 'Tool', 'Count'], 3, anomalyRows, 'anomalies')),
    ...usage(overview, grid),
    ...section('By day', trend(overview, grid)),
    ...section('Connected but never used', unused(overview)),
    ...section('What could not be seen', list(coverageNotes(overview.coverage, context.options.home))),
    ...(calls > 0 ? [{ text: `This covers ${titleOf(overview)}.` }] : []),
  ];
}
