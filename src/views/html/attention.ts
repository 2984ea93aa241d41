import type { AnomalyGroup, AttentionItem, Overview } from '../../reports/overview/shape.ts';
import { NOTHING_FOUND } from '../notes.ts';
import type { LinkTo, Query } from './address.ts';
import { badge, card, firstOf, html, link } from './markup.ts';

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
      : html`<p class="quiet">${NOTHING_FOUND}</p>`,
  );
}

export function anomaliesCard({ anomalies }: Overview, to: LinkTo) {
  const item = ({ kind, server_name, tool_name, message, call_ids }: AnomalyGroup) => {
    const query = { anomaly: kind, server: server_name, ...(tool_name && { tool: tool_name }) };
    return html`<li>${badge(kind, 'anomaly')}<div>${link(call_ids[0] && to('/calls', query), message)}</div></li>`;
  };
  const list = (groups: AnomalyGroup[]) => html`<ol class="findings wide">${groups.map(item)}</ol>`;
  return anomalies.length > 0 && card('anomalies', 'Anomalies', firstOf('anomalies', anomalies, 10, list));
}
