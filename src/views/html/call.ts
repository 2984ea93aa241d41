// One call's explanation, where it can be labelled.

import { stringifyExact } from '../../base/exact-json.ts';
import { isFlagged } from '../../model/verdict.ts';
import type { Explanation } from '../../reports/explain.ts';
import { requestInWords, rivalsInWords, verdictInWords, whatHappened } from '../explain.ts';
import type { Address } from './address.ts';
import { callRow, reason, verdictBadge, waitsNote } from './call-list.ts';
import { type Content, card, html, lines, link, problem } from './markup.ts';
import { type RuleChoices, ruleCard } from './rule-form.ts';

const PROMPT_LENGTH = 2000;

/** A label that was not saved. */
interface RefusedLabel {
  meant?: string;
  message: string;
  /** The name may be that of a server which was never logged, so the user may insist on it. */
  isUnknownServer?: boolean;
}

/** Why the form that was just sent was not saved. */
export interface Refusals {
  label?: RefusedLabel;
  rule?: string;
}

interface CallView {
  explanation: Explanation;
  /** The servers that it may have been meant for. */
  servers: string[];
  rules?: RuleChoices;
  /** What a suggested command needs in order to use the user's own store. */
  storeOption: string;
  refusals?: Refusals;
}

function labelForms({ explanation, servers, refusals }: CallView, address: Address) {
  const { verdict, rivals, evidence, dismissed } = explanation.call;
  const refused = refusals?.label;
  const isLabelled = evidence.some(({ kind }) => kind === 'label');
  const form = (label: string, content: Content) =>
    html`<form method="post" action="${address.bare('/label', address.query)}"><input type="hidden" name="label" value="${label}">${content}</form>`;
  const meantFor = (rival: string) =>
    html`<button name="meant" value="${rival}">Wrong: meant for ${rival}</button>`;
  const typed = html`<input id="meant" name="meant" value="${refused?.meant}" list="server-names" autocomplete="off" maxlength="200"
      aria-label="The server that it was meant for" aria-invalid="${String(Boolean(refused))}" placeholder="Meant for (optional)">
    <datalist id="server-names">${servers.map((name) => html`<option value="${name}">`)}</datalist>
    <button>Wrong</button>
    ${refused?.isUnknownServer && html`<button name="insist" value="yes">Save this name anyway</button>`}
    ${problem(refused?.message)}`;
  return html`<h3>Did it go to the right server?</h3>
    <div class="labels">
      ${verdict !== 'uncontested' && form('right', html`<button>Right server</button>`)}
      ${rivals.length > 0 && form('wrong', rivals.map(meantFor))}
      ${isFlagged(verdict) && !isLabelled && !dismissed && form('skip', html`<button title="Take it off the list of what needs attention, with no label">Dismiss</button>`)}
      ${(isLabelled || dismissed) && form('none', html`<button>${isLabelled ? 'Take the label back' : 'Undo the dismissal'}</button>`)}
    </div>
    <div class="labels">${form('wrong', typed)}</div>`;
}

function factsCard(explanation: Explanation) {
  const { call, prompt } = explanation;
  const values = Object.entries(call.args_summary).map(
    ([key, value]) => html`<dt>${key}</dt><dd>${stringifyExact(value)}</dd>`,
  );
  return card('facts', 'What happened', [
    [...whatHappened(explanation), ...rivalsInWords(explanation)].map((text) => html`<p>${lines(text)}</p>`),
    call.created && html`<p>It created <code>${call.created}</code></p>`,
    prompt && html`<h3>The user asked</h3><blockquote>${requestInWords(prompt, PROMPT_LENGTH)}</blockquote>`,
    html`<h3>Arguments</h3>${values.length > 0 ? html`<dl>${values}</dl>` : html`<p class="quiet">None.</p>`}`,
  ]);
}

export function callCards(view: CallView, address: Address): Content {
  const { explanation, rules: choices, storeOption, refusals } = view;
  const { call, anomalies, before, after } = explanation;
  const wasWatched = call.sources.some((source) => source !== 'transcript');
  const reasons = [...call.evidence, ...anomalies].map(reason);
  const verdict = card('verdict', 'Verdict', [
    html`<p class="lead" role="status">${verdictBadge(call)} ${verdictInWords(explanation)}</p>`,
    reasons.length > 0 && html`<ul class="steps">${reasons}</ul>`,
    labelForms(view, address),
  ]);
  const around = [...before, call, ...after].map((other) => callRow(other, { address, withValues: true }));
  const conversation = call.conversation && address.view('/conversation', { id: call.conversation });
  return [
    html`<div class="title">
      ${link(address.bare('/calls', { ...address.query, id: null }), '← Calls', 'button')}
      <h1>${call.tool_name} <span class="quiet">on</span> ${call.server_name}</h1><code>${call.id}</code>
    </div>
    <div class="pair">${factsCard(explanation)}${verdict}</div>`,
    choices
      ? ruleCard({ choices, wasWatched, storeOption, refusal: refusals?.rule }, address)
      : problem(refusals?.rule),
    card('around', 'Around it', [
      html`<ol class="call-list">${around}</ol>`,
      waitsNote([...before, call, ...after]),
      conversation &&
        html`<nav class="pages">${link(conversation, 'The whole conversation', 'button')}</nav>`,
    ]),
  ];
}
