import { listOf, plural } from '../../base/wording.ts';
import type { Latency, Overview, Usage } from '../../reports/overview/shape.ts';
import { duration, roughly } from '../units.ts';
import type { LinkTo, Query } from './address.ts';
import { bar, type Content, card, figure, firstOf, folded, html, link, table } from './markup.ts';

const MAX_ROWS = 15;
const TITLES = ['Share', 'Calls', 'Failed', 'p50', 'p95', 'Est. tokens'];

const tableOf = (id: string, titles: string[], textColumns: number, rows: Content[][]) =>
  firstOf(id, rows, MAX_ROWS, (part) => table(titles, textColumns, part));

function figures(row: Usage & Latency, most: number, calls: (query?: Query) => string | undefined) {
  const atLeast = (ms: number | null) =>
    link(ms === null ? undefined : calls({ min_ms: `${ms}` }), duration(ms));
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

export function serversCard({ servers, tools, unused }: Overview, to: LinkTo) {
  const byServer = servers.map((row) => [
    link(to('/', { server: row.server_name }), html`<b>${row.server_name}</b>`),
    ...figures(row, servers[0]?.calls ?? 0, (query) => to('/calls', { server: row.server_name, ...query })),
  ]);
  const byTool = tools.map((row) => [
    html`<b>${row.tool_name}</b>`,
    row.server_name,
    ...figures(row, tools[0]?.calls ?? 0, (query) =>
      to('/calls', { server: row.server_name, tool: row.tool_name, ...query }),
    ),
  ]);
  return card('servers', 'By server', [
    tableOf('servers', ['Server', ...TITLES], 2, byServer),
    unused.servers.length > 0 &&
      html`<p class="quiet">Connected but never used: ${listOf(unused.servers, 12)}.</p>`,
    folded(
      'tools',
      `By tool (${plural(tools.length, 'tool')})`,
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
  const titles = ['Store', 'Calls', 'Failed', 'Contested', 'Wrong', 'Suspect'];
  return rows && card('stores', 'By store', tableOf('stores', titles, 1, rows));
}

export function twinsCard({ twin_writes }: Overview, to: LinkTo) {
  const rows = twin_writes.map(({ server_name, twins, tool_name, writes }) => [
    html`<b>${server_name}</b>`,
    listOf(twins),
    tool_name,
    figure(to('/calls', { server: server_name, tool: tool_name, only: 'writes to twins' }), writes),
  ]);
  const titles = ['Server', 'Twin of', 'Tool', 'Writes'];
  return rows.length > 0 && card('twins', 'Writes to twins', tableOf('twins', titles, 3, rows));
}
