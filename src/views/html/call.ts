// One call's explanation, where it can be labelled.

import { stringifyExact } from '../../base/exact-json.ts';
import { plural } from '../../base/wording.ts';
import { isFailure } from '../../model/call.ts';
import { cutText } from '../../model/privacy/cut.ts';
import type { CallPage } from '../../reports/call-list.ts';
import type { Explanation } from '../../reports/explain.ts';
import { withVerdict } from '../../reports/explain.ts';
import { requestInWords, rivalsInWords, verdictInWords, whatHappened } from '../explain.ts';
import { duration, localTime } from '../units.ts';
import type { Address } from './address.ts';
import { badge, type Content, card, html, link } from './markup.ts';

const ARGUMENTS_LENGTH = 200;

/** A call as one link. It carries the list's state, so that the call's page can lead back. */
function callRow(call: Explanation['call'], address: Address) {
  const { id, ts, server_name, tool_name, args_summary, outcome, duration_ms, verdict } = call;
  const href = address.bare('/call', { ...address.query, id });
  return html`<li><a href="${href}" aria-current="${String(id === address.query.id)}">
    <time class="quiet">${localTime(ts, 'yyyy-MM-dd HH:mm:ss')}</time>
    <span class="route"><b>${tool_name}</b> <span class="quiet">on</span> ${server_name}</span>
    <span class="arguments quiet">${cutText(stringifyExact(args_summary), ARGUMENTS_LENGTH)}</span>
    <span class="outcome ${isFailure(outcome) && 'failed'}">${outcome}</span>
    <span class="took quiet">${duration(duration_ms)}</span>
    <span class="verdict">${verdict !== 'uncontested' && badge(verdict)}</span>
  </a></li>`;
}

export function callListCard({ calls, newer, older }: CallPage, address: Address) {
  const rows = calls.map((call) => callRow(withVerdict(call), address));
  const title = newer || older ? 'Calls, newest first' : plural(calls.length, 'call');
  return card('calls', title, [
    html`<ol class="call-list">${rows}</ol>`,
    (newer || older) &&
      html`<nav class="pages" aria-label="Pages">
        ${newer && link(address.with({ after: newer }), '← Newer', 'button')}
        ${older && link(address.with({ before: older }), 'Older →', 'button')}
      </nav>`,
  ]);
}

const PROMPT_LENGTH = 2000;

const paragraphs = (sentences: string[]) => sentences.map((text) => html`<p>${text}</p>`);

function labelForms({ call: { verdict, rivals, evidence } }: Explanation, address: Address) {
  const form = (label: string, content: Content) =>
    html`<form method="post" action="${address.bare('/label', address.query)}"><input type="hidden" name="label" value="${label}">${content}</form>`;
  const meantFor = (rival: string) =>
    html`<button name="meant" value="${rival}">Wrong: meant for ${rival}</button>`;
  return html`<h3>Did it go to the right server?</h3>
    <div class="labels">
      ${verdict !== 'uncontested' && form('right', html`<button>Right server</button>`)}
      ${rivals.length > 0 && form('wrong', rivals.map(meantFor))}
      ${evidence.some(({ kind }) => kind === 'label') && form('none', html`<button>Take the label back</button>`)}
    </div>
    <div class="labels">
      ${form('wrong', html`<input name="meant" aria-label="The server that it was meant for" placeholder="Meant for (optional)"><button>Wrong</button>`)}
    </div>`;
}

function facts(explanation: Explanation) {
  const { call, prompt } = explanation;
  const values = Object.entries(call.args_summary).map(
    ([key, value]) => html`<dt>${key}</dt><dd>${stringifyExact(value)}</dd>`,
  );
  return card('facts', 'What happened', [
    paragraphs([...whatHappened(explanation), ...rivalsInWords(explanation)]),
    prompt && html`<h3>The user asked</h3><blockquote>${requestInWords(prompt, PROMPT_LENGTH)}</blockquote>`,
    html`<h3>Arguments</h3>${values.length > 0 ? html`<dl>${values}</dl>` : html`<p class="quiet">None.</p>`}`,
  ]);
}

export function callCards(explanation: Explanation, address: Address): Content {
  const { call, anomalies, before, after } = explanation;
  const findings = [...call.evidence, ...anomalies].map(
    ({ kind, message }) => html`<li><code>${kind}</code> ${message}</li>`,
  );
  const verdict = card('verdict', 'Verdict', [
    html`<p class="lead" role="status">${badge(call.verdict)} ${verdictInWords(explanation)}</p>`,
    findings.length > 0 && html`<ul class="steps">${findings}</ul>`,
    labelForms(explanation, address),
  ]);
  const around = [...before, call, ...after].map((other) => callRow(other, address));
  const session = call.session && address.bare('/calls', { session: call.session });
  return [
    html`<div class="title">
      ${link(address.bare('/calls', { ...address.query, id: null }), '← Calls', 'button')}
      <h1>${call.tool_name} <span class="quiet">on</span> ${call.server_name}</h1><code>${call.id}</code>
    </div>
    <div class="pair">${facts(explanation)}${verdict}</div>`,
    card('around', 'Around it', [
      html`<ol class="call-list">${around}</ol>`,
      session && html`<nav class="pages">${link(session, 'All calls of this session', 'button')}</nav>`,
    ]),
  ];
}
