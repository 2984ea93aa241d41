import type { AttentionItem, Overview } from '../../analysis/overview.ts';
import { count } from '../../record/wording.ts';
import type { LinkTo, Query } from './address.ts';
import { badge, card, firstOf, html, link, table } from './markup.ts';

const MOST_SHOWN = 6;

const TONES: Partial<Record<AttentionItem['kind'], string>> = {
  wrong: 'wrong',
  suspect: 'suspect',
  collision: 'collision',
  known_collision: 'collision',
};

function callsOf({ kind, server_name, tool_name, call_id }: AttentionItem, overview: Overview): Query {
  const route = { ...(server_name && { server: server_name }), ...(tool_name && { tool: tool_name }) };
  if (kind === 'collision') return { ...route, only: 'collision hits' };
  if (kind !== 'wrong' && kind !== 'suspect') return { ...route, anomaly: kind };
  const pair = overview.wrong_server.pairs.find((pair) => pair.call_id === call_id);
  return { ...route, verdict: kind, meant: pair?.meant_server ?? '?' };
}

export function attentionCard(overview: Overview, to: LinkTo) {
  const item = (found: AttentionItem) => {
    const { kind, message, call_id, next_step } = found;
    const href = call_id ? to('/calls', callsOf(found, overview)) : undefined;
    // The link does what `explain` would.
    const step = !(href && next_step.startsWith('mcp-attrib explain')) && html`<code>${next_step}</code>`;
    return html`<li>${badge(TONES[kind] ?? 'anomaly')}<div>${link(href, message)}${step}</div></li>`;
  };
  const list = (items: AttentionItem[]) => html`<ol class="findings">${items.map(item)}</ol>`;
  return card(
    'attention',
    'Needs attention',
    overview.attention.length > 0
      ? firstOf('attention', overview.attention, MOST_SHOWN, list)
      : html`<p class="quiet">Nothing was found in the calls that were seen.</p>`,
  );
}

export function anomaliesCard({ anomalies }: Overview, to: LinkTo) {
  const rows = anomalies.map(({ kind, server_name, tool_name, message, call_ids, count: times }) => {
    const query = { anomaly: kind, server: server_name, ...(tool_name && { tool: tool_name }) };
    return [html`<code>${kind}</code>`, message, link(call_ids[0] && to('/calls', query), count(times))];
  });
  const draw = (part: typeof rows) => table(['Kind', 'What was seen', 'Count'], 2, part);
  return rows.length > 0 && card('anomalies', 'Anomalies', firstOf('anomalies', rows, 10, draw));
}
