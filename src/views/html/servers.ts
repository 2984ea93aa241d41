// Which servers can be dropped, and what they cost.
import { count, plural } from '../../base/wording.ts';
import type { ServerDetail, ServerSummary, Use } from '../../reports/servers.ts';
import { idleServersInWords, lastUsedInWords, seenByInWords } from '../servers.ts';
import { roughly } from '../units.ts';
import type { Address, LinkTo, Query } from './address.ts';
import { type Content, card, figure, firstOf, html, link, quiet, table } from './markup.ts';

const MAX_ROWS = 50;
const TITLES = ['Commonest failure', 'Last used', 'Calls', 'Failed', 'Description tokens', 'Result tokens'];

const tokensNote = html`<p class="footnote quiet">Tokens are estimates: what the tools' descriptions add to a request, and what all the calls returned. A dash is not known.</p>`;

const tokens = (figure: number | null) => (figure === null ? quiet('-') : roughly(figure));

function cells(use: Use, status: ServerSummary['status'], calls: Query, to: LinkTo) {
  const lastUsed = lastUsedInWords(use, status);
  return [
    use.top_error && link(to('/calls', { ...calls, only: 'failed' }), use.top_error, 'remark'),
    use.last_used ? lastUsed : quiet(lastUsed),
    figure(to('/calls', calls), use.calls),
    figure(to('/calls', { ...calls, only: 'failed' }), use.errors, 'failed'),
    tokens(use.description_tokens),
    tokens(use.result_tokens),
  ];
}

export function serversCard(servers: ServerSummary[], to: LinkTo) {
  const rows = servers.map((server) => [
    link(to('/servers', { id: server.server_name }), html`<b>${server.server_name}</b>`),
    seenByInWords(server),
    ...cells(server, server.status, { server: server.server_name }, to),
  ]);
  return card('all-servers', `${plural(servers.length, 'server')}, and what they cost`, [
    idleServersInWords(servers).map((text) => html`<p>${text}</p>`),
    firstOf('all-servers', rows, MAX_ROWS, (part) => table(['Server', 'Seen by', ...TITLES], 3, part)),
    tokensNote,
  ]);
}

/** `id` tells the folded parts of one server from those of another on the same page. */
export function toolsTable({ server_name, status, tools }: ServerDetail, id: string, to: LinkTo): Content {
  const rows = tools.map((tool) => [
    html`<b>${tool.tool_name}</b>`,
    ...cells(tool, status, { server: server_name, tool: tool.tool_name }, to),
  ]);
  if (rows.length === 0) return html`<p class="quiet">Its tools are not known.</p>`;
  return firstOf(id, rows, MAX_ROWS, (part) => table(['Tool', ...TITLES], 2, part));
}

export function serverCard(server: ServerDetail, address: Address) {
  const { to } = address;
  const { calls, errors, server_name } = server;
  return card('server', server_name, [
    html`<p>${link(calls > 0 ? to('/calls', { server: server_name }) : undefined, plural(calls, 'call'))}, of which ${count(errors)} failed.
      Seen by: ${seenByInWords(server)}. ${idleServersInWords([server]).join(' ')}</p>`,
    toolsTable(server, 'tools', to),
    tokensNote,
    html`<nav class="pages">${link(address.view('/servers'), 'All servers', 'button')}</nav>`,
  ]);
}
