import { count } from '../../base/wording.ts';
import type { Filters } from '../../model/filters.ts';
import type { ReportContext } from '../../reports/context.ts';
import type {
  AnomalyGroup,
  AttentionItem,
  CollisionHit,
  Comparison,
  ContestedName,
  Overview,
} from '../../reports/overview/shape.ts';
import { prefixingInWords, rateInWords } from '../rate.ts';
import { describeComparison, firstSteps } from '../report/parts.ts';
import { coverageNotes, NOTHING_FOUND, type Note } from '../sentences.ts';
import { localTime } from '../units.ts';
import type { LinkTo, Query } from './address.ts';
import { badge, type Content, card, firstOf, folded, html, link, oneLine, table } from './markup.ts';
import { rateCard } from './rate.ts';
import { routingCard } from './routing.ts';
import { busiestCard, storesCard, twinsCard } from './usage.ts';

const MAX_SHOWN = 6;
const MAX_COMPARED = 50;

/** The word on an item's badge, and its colour. Any other item is an anomaly. */
const BADGES: Partial<Record<AttentionItem['kind'], [text: string, tone?: string]>> = {
  wrong: ['wrong'],
  suspect: ['suspect'],
  unchecked_write: ['unchecked', 'suspect'],
  collision: ['collision'],
  known_collision: ['collision'],
  misnamed: ['setup', 'anomaly'],
};

/** The item about a collision covers every name that the same servers share. */
function toolsCollidingLike(tool: string | null, { collision_hits }: Overview): string[] {
  const serversOf = (hit?: CollisionHit) => JSON.stringify(Object.keys(hit?.calls_by_server ?? {}).sort());
  const servers = serversOf(collision_hits.find(({ tool_name }) => tool_name === tool));
  return collision_hits
    .filter((hit) => !hit.fixed && serversOf(hit) === servers)
    .map(({ tool_name }) => tool_name);
}

/** Selects exactly the calls that the item counts. */
function queryForItem(
  { kind, server_name, tool_name, meant_server }: AttentionItem,
  overview: Overview,
): Query {
  const route = { ...(server_name && { server: server_name }), ...(tool_name && { tool: tool_name }) };
  if (kind === 'collision')
    return { tools: toolsCollidingLike(tool_name, overview).join('\n'), only: 'collision hits' };
  if (kind === 'unchecked_write') return { ...route, verdict: 'undecided', only: 'open apart' };
  if (kind === 'wrong' || kind === 'suspect')
    return { ...route, verdict: kind, meant: meant_server ?? '?', only: 'open apart' };
  return { ...route, anomaly: kind };
}

function attentionCard(overview: Overview, to: LinkTo) {
  const item = (found: AttentionItem) => {
    const { kind, message, call_id, last_seen, next_step } = found;
    const href = call_id ? to('/calls', queryForItem(found, overview)) : undefined;
    // The link shows what `explain` would, so that command is left out beside it.
    const step = !(href && next_step.startsWith('mcp-attrib explain')) && html`<code>${next_step}</code>`;
    const when = last_seen && html`<span class="footnote quiet">Last seen ${localTime(last_seen)}</span>`;
    return html`<li>${badge(...(BADGES[kind] ?? ['anomaly']))}<div>${link(href, oneLine(message))}${when}${step}</div></li>`;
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

function headlineCard(overview: Overview) {
  const [headline, ...basis] = rateInWords(overview);
  const fix = prefixingInWords(overview).join(' ');
  return card('headline', headline as string, [
    html`<p class="quiet">${basis.join(' ')}</p>`,
    fix && html`<p>${fix}</p>`,
  ]);
}

function comparisonCard(comparison: Comparison) {
  const { heading, text, titles, rows } = describeComparison(comparison, MAX_COMPARED);
  return card('comparison', heading, [html`<p>${text}</p>`, rows.length > 0 && table(titles, 1, rows)]);
}

/** These are folded, since "Needs attention" already has each that is a problem of its own. */
function anomaliesCard({ anomalies }: Overview, to: LinkTo) {
  const item = ({ kind, server_name, tool_name, message, call_ids }: AnomalyGroup) => {
    const query = { anomaly: kind, server: server_name, ...(tool_name && { tool: tool_name }) };
    return html`<li>${badge(kind.replaceAll('_', ' '), 'anomaly')}<div>${link(call_ids[0] && to('/calls', query), oneLine(message))}</div></li>`;
  };
  const list = (groups: AnomalyGroup[]) => html`<ol class="findings wide">${groups.map(item)}</ol>`;
  return (
    anomalies.length > 0 &&
    card(
      'anomalies',
      'Anomalies',
      folded('all-anomalies', `Show all ${count(anomalies.length)}`, list(anomalies)),
    )
  );
}

const step = ({ text, command }: Note) => html`<li>${text} ${command && html`<code>${command}</code>`}</li>`;

export const noCallsCard = (context: ReportContext) =>
  context.anyCalls
    ? card('empty', 'No calls match', html`<p>Widen the period, or drop a filter.</p>`)
    : card('empty', 'No calls are logged yet', html`<ul class="steps">${firstSteps(context).map(step)}</ul>`);

export interface OverviewView {
  overview: Overview;
  contested: ContestedName[];
  filters: Filters;
  context: ReportContext;
}

/** The first page of the dashboard, and the start of the HTML report. */
export function overviewCards({ overview, contested, filters, context }: OverviewView, to: LinkTo): Content {
  const notes = coverageNotes(overview.coverage, context.options.home);
  const coverage =
    notes.length > 0 &&
    card('coverage', 'What could not be seen', html`<ul class="steps">${notes.map(step)}</ul>`);
  const comparison = overview.comparison && comparisonCard(overview.comparison);
  if (overview.calls === 0) {
    return [
      overview.attention.length > 0 && attentionCard(overview, to),
      noCallsCard(context),
      comparison,
      coverage,
    ];
  }
  const routing = routingCard(contested, overview, Boolean(filters.server || filters.session), to);
  return [
    headlineCard(overview),
    html`<div class="pair">${attentionCard(overview, to)}${routing}</div>`,
    overview.next_steps.length > 0 &&
      card('next', 'Next', html`<ul class="steps">${overview.next_steps.map(step)}</ul>`),
    comparison,
    storesCard(overview, to),
    busiestCard(overview, to),
    rateCard(overview, to),
    twinsCard(overview, to),
    anomaliesCard(overview, to),
    coverage,
  ];
}
