// One call's explanation, where it can be labelled.

import { stringifyExact } from '../../base/exact-json.ts';
import type { Explanation } from '../../reports/explain.ts';
import { requestInWords, rivalsInWords, verdictInWords, whatHappened } from '../explain.ts';
import type { Address } from './address.ts';
import { callRow } from './call-list.ts';
import { badge, type Content, card, html, lines, link, problem } from './markup.ts';

const PROMPT_LENGTH = 2000;

/** A label that was not saved. */
export interface RefusedLabel {
  meant?: string;
  message: string;
  /** The name may be that of a server which was never logged, so the user may insist on it. */
  isUnknownServer?: boolean;
}

export interface CallView {
  explanation: Explanation;
  /** The servers that it may have been meant for. */
  servers: string[];
  refused?: RefusedLabel;
}

function labelForms({ explanation, servers, refused }: CallView, address: Address) {
  const { verdict, rivals, evidence } = explanation.call;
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
      ${evidence.some(({ kind }) => kind === 'label') && form('none', html`<button>Take the label back</button>`)}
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

/** One reason for a verdict, or one anomaly. What a model said is marked as such. */
const reason = ({ kind, message }: { kind: string; message: string }) =>
  html`<li>${kind === 'judge' ? badge("a model's opinion", 'model') : html`<code>${kind}</code>`} ${lines(message)}</li>`;

export function callCards(view: CallView, address: Address): Content {
  const { explanation } = view;
  const { call, anomalies, before, after } = explanation;
  const reasons = [...call.evidence, ...anomalies].map(reason);
  const verdict = card('verdict', 'Verdict', [
    html`<p class="lead" role="status">${call.verdict !== 'uncontested' && badge(call.verdict)} ${verdictInWords(explanation)}</p>`,
    reasons.length > 0 && html`<ul class="steps">${reasons}</ul>`,
    labelForms(view, address),
  ]);
  const around = [...before, call, ...after].map((other) => callRow(other, address));
  const session = call.session && address.bare('/calls', { session: call.session });
  return [
    html`<div class="title">
      ${link(address.bare('/calls', { ...address.query, id: null }), '← Calls', 'button')}
      <h1>${call.tool_name} <span class="quiet">on</span> ${call.server_name}</h1><code>${call.id}</code>
    </div>
    <div class="pair">${factsCard(explanation)}${verdict}</div>`,
    card('around', 'Around it', [
      html`<ol class="call-list">${around}</ol>`,
      session && html`<nav class="pages">${link(session, 'All calls of this session', 'button')}</nav>`,
    ]),
  ];
}
