import type { Filters } from '../../model/filters.ts';
import type { ContestedName, Overview } from '../../reports/overview/shape.ts';
import { coverageNotes, FIRST_STEPS, type Note } from '../notes.ts';
import type { LinkTo } from './address.ts';
import { anomaliesCard, attentionCard } from './attention.ts';
import { type Content, card, html } from './markup.ts';
import { rateCard } from './rate.ts';
import { routingCard } from './routing.ts';
import { serversCard, storesCard, twinsCard } from './usage.ts';

const step = ({ text, command }: Note) => html`<li>${text} ${command && html`<code>${command}</code>`}</li>`;

/** `filtered` says that the store may hold calls which the filters left out. */
export const noCallsCard = (filtered: boolean) =>
  filtered
    ? card('empty', 'No calls match', html`<p>Widen the period, or drop a filter.</p>`)
    : card('empty', 'No calls are logged yet', html`<ul class="steps">${FIRST_STEPS.map(step)}</ul>`);

/** The first page of the dashboard, and all of a mailed report. */
export function overviewCards(
  overview: Overview,
  contested: ContestedName[],
  filters: Filters,
  to: LinkTo,
): Content {
  const notes = coverageNotes(overview.coverage);
  const coverage =
    notes.length > 0 && card('coverage', 'Coverage', html`<ul class="steps">${notes.map(step)}</ul>`);
  if (overview.calls === 0) {
    const filtered = Object.keys(filters).length > 0;
    return [overview.attention.length > 0 && attentionCard(overview, to), noCallsCard(filtered), coverage];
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
