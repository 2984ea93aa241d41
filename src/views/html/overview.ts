import type { Filters } from '../../model/filters.ts';
import type { AnomalyGroup, AttentionItem, ContestedName, Overview } from '../../reports/overview/shape.ts';
import { coverageNotes, FIRST_STEPS, NOTHING_FOUND, type Note } from '../sentences.ts';
import type { LinkTo, Query } from './address.ts';
import { badge, type Content, card, firstOf, html, link } from './markup.ts';
import { rateCard } from './rate.ts';
import { routingCard } from './routing.ts';
import { serversCard, storesCard, twinsCard } from './usage.ts';

const MAX_SHOWN = 6;

const TONES: Partial<Record<AttentionItem['kind'], string>> = {
  wrong: 'wrong',
  suspect: 'suspect',
  collision: 'collision',
  known_collision: 'collision',
};

function queryForItem({ kind, server_name, tool_name, call_id }: AttentionItem, overview: Overview): Query {
  const route = { ...(server_name && { server: server_name }), ...(tool_name && { tool: tool_name }) };
  if (kind === 'collision') return { ...route, only: 'collision hits' };
  if (kind !== 'wrong' && kind !== 'suspect') return { ...route, anomaly: kind };
  const pair = overview.wrong_server.pairs.find((pair) => pair.call_id === call_id);
  return { ...route, verdict: kind, meant: pair?.meant_server ?? '?' };
}

function attentionCard(overview: Overview, to: LinkTo) {
  const item = (found: AttentionItem) => {
    const { kind, message, call_id, next_step } = found;
    const href = call_id ? to('/calls', queryForItem(found, overview)) : undefined;
    // The link shows what `explain` would, so that command is left out beside it.
    const step = !(href && next_step.startsWith('mcp-attrib explain')) && html`<code>${next_step}</code>`;
    return html`<li>${badge(TONES[kind] ?? 'anomaly')}<div>${link(href, message)}${step}</div></li>`;
  };
  const list = (items: AttentionItem[]) => html`<ol class="findings">${items.map(item)}</ol>`;
  return card(
    'attention',
    'Needs attention',
    overview.attention.length > 0
      ? firstOf('attention', overview.attention, MAX_SHOWN, list)
      : html`<p class="quiet">${NOTHING_FOUND}</p>`,
  );
}

function anomaliesCard({ anomalies }: Overview, to: LinkTo) {
  const item = ({ kind, server_name, tool_name, message, call_ids }: AnomalyGroup) => {
    const query = { anomaly: kind, server: server_name, ...(tool_name && { tool: tool_name }) };
    return html`<li>${badge(kind, 'anomaly')}<div>${link(call_ids[0] && to('/calls', query), message)}</div></li>`;
  };
  const list = (groups: AnomalyGroup[]) => html`<ol class="findings wide">${groups.map(item)}</ol>`;
  return anomalies.length > 0 && card('anomalies', 'Anomalies', firstOf('anomalies', anomalies, 10, list));
}

const step = ({ text, command }: Note) => html`<li>${text} ${command && html`<code>${command}</code>`}</li>`;

/** `anyCalls` says that the store holds calls, which the filters left out. */
export const noCallsCard = (anyCalls: boolean) =>
  anyCalls
    ? card('empty', 'No calls match', html`<p>Widen the period, or drop a filter.</p>`)
    : card('empty', 'No calls are logged yet', html`<ul class="steps">${FIRST_STEPS.map(step)}</ul>`);

export interface OverviewView {
  overview: Overview;
  contested: ContestedName[];
  filters: Filters;
  anyCalls: boolean;
}

/** The first page of the dashboard, and all of the HTML report. */
export function overviewCards({ overview, contested, filters, anyCalls }: OverviewView, to: LinkTo): Content {
  const notes = coverageNotes(overview.coverage);
  const coverage =
    notes.length > 0 && card('coverage', 'Coverage', html`<ul class="steps">${notes.map(step)}</ul>`);
  if (overview.calls === 0) {
    return [overview.attention.length > 0 && attentionCard(overview, to), noCallsCard(anyCalls), coverage];
  }
  const routing = routingCard(contested, overview, Boolean(filters.server || filters.session), to);
  return [
    html`<div class="pair">${attentionCard(overview, to)}${routing}</div>`,
    rateCard(overview, to),
    storesCard(overview, to),
    serversCard(overview, to),
    twinsCard(overview, to),
    anomaliesCard(overview, to),
    coverage,
  ];
}
