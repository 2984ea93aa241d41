import { listOf, plural } from '../../base/wording.ts';
import type { Latency, Overview, Usage } from '../../reports/overview/shape.ts';
import { WAITS_NOTE } from '../sentences.ts';
import { roughly, timed } from '../units.ts';
import type { LinkTo, Query } from './address.ts';
import { bar, type Content, card, figure, firstOf, folded, html, link, table } from './markup.ts';

const MAX_ROWS = 10;
const MAX_TOOLS = 100;
const TITLES = ['Share', 'Calls', 'Failed', 'Typical time', 'Slowest 5%', 'Result tokens'];

const tableOf = (id: string, titles: string[], textColumns: number, rows: Content[][]) =>
  firstOf(id, rows, MAX_ROWS, (part) => table(titles, textColumns, part));

function figures(row: Usage & Latency, most: number, calls: (query?: Query) => string | undefined) {
  const atLeast = (ms: number | null) =>
    link(ms === null ? undefined : calls({ min_ms: `${ms}` }), timed(ms, row.includes_waits));
  return [
    bar(
      [
        ['calls', row.calls - row.errors],
        ['failed', row.errors],
      ],
      most,
    ),
    figure(calls(), row.calls),
    figure(calls({ only: 'failed' }), row.errors, 'failed'),
    atLeast(row.p50_ms),
    atLeast(row.p95_ms),
    link(calls(), roughly(row.result_tokens)),
  ];
}

export function busiestCard({ servers, tools }: Overview, to: LinkTo) {
  const byServer = servers.map((row) => [
    link(to('/servers', { id: row.server_name }), html`<b>${row.server_name}</b>`),
    row.top_error && link(to('/calls', { server: row.server_name, only: 'failed' }), row.top_error, 'remark'),
    ...figures(row, servers[0]?.calls ?? 0, (query) => to('/calls', { server: row.server_name, ...query })),
  ]);
  const byTool = tools
    .slice(0, MAX_TOOLS)
    .map((row) => [
      html`<b>${row.tool_name}</b>`,
      row.server_name,
      ...figures(row, tools[0]?.calls ?? 0, (query) =>
        to('/calls', { server: row.server_name, tool: row.tool_name, ...query }),
      ),
    ]);
  return card('servers', 'Busiest servers', [
    tableOf('servers', ['Server', 'Commonest failure', ...TITLES], 3, byServer),
    servers.some(({ includes_waits }) => includes_waits) && html`<p class="footnote quiet">${WAITS_NOTE}</p>`,
    folded(
      'tools',
      `By tool (${tools.length > MAX_TOOLS ? `the busiest ${MAX_TOOLS} of ` : ''}${plural(tools.length, 'tool')})`,
      tableOf('tools', ['Tool', 'Server', ...TITLES], 3, byTool),
    ),
  ]);
}

export function storesCard({ stores }: Overview, to: LinkTo) {
  const rows = stores?.map(({ store, calls, errors, contested, wrong, suspect }) => [
    store,
    figure(to('/calls', { store }), calls),
    figure(to('/calls', { store, only: 'failed' }), errors, 'failed'),
    figure(to('/calls', { store, only: 'contested' }), contested),
    figure(to('/calls', { store, verdict: 'wrong' }), wrong, 'wrong'),
    figure(to('/calls', { store, verdict: 'suspect' }), suspect, 'suspect'),
  ]);
  const titles = ['Store', 'Calls', 'Failed', 'Could have gone elsewhere', 'Wrong', 'Suspect'];
  return rows && card('stores', 'By store', tableOf('stores', titles, 1, rows));
}

export function twinsCard({ twin_writes }: Overview, to: LinkTo) {
  const rows = twin_writes.map(({ server_name, twins, tool_name, writes }) => [
    html`<b>${server_name}</b>`,
    listOf(twins),
    tool_name,
    figure(to('/calls', { server: server_name, tool: tool_name, only: 'writes to twins' }), writes),
  ]);
  const titles = ['Server', 'Same tools as', 'Tool', 'Writes'];
  return (
    rows.length > 0 &&
    card('twins', 'Writes to servers with the same tools', tableOf('twins', titles, 3, rows))
  );
}
