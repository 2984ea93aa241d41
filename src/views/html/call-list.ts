import { stringifyExact } from '../../base/exact-json.ts';
import { plural } from '../../base/wording.ts';
import { isFailure } from '../../model/call.ts';
import { cutText } from '../../model/privacy/cut.ts';
import type { CallPage } from '../../reports/call-list.ts';
import { type Explanation, withVerdict } from '../../reports/explain.ts';
import { duration, localTime } from '../units.ts';
import type { Address } from './address.ts';
import { badge, card, html, link, oneLine } from './markup.ts';
import { plainly } from './words.ts';

const ARGUMENTS_LENGTH = 200;

/** A call as one link. It carries the list's state, so that the call's page can lead back. */
export function callRow(call: Explanation['call'], address: Address) {
  const { id, ts, server_name, tool_name, args_summary, outcome, error_head, duration_ms, verdict } = call;
  const href = address.bare('/call', { ...address.query, id });
  return html`<li><a href="${href}" aria-current="${String(id === address.query.id)}">
    <time class="quiet">${localTime(ts, 'yyyy-MM-dd HH:mm:ss')}</time>
    <span class="route"><b>${tool_name}</b> <span class="quiet">on</span> ${server_name}</span>
    <span class="arguments quiet">${cutText(stringifyExact(args_summary), ARGUMENTS_LENGTH)}</span>
    <span class="outcome ${isFailure(outcome) && 'failed'}">${plainly(outcome)}</span>
    <span class="took quiet">${duration(duration_ms)}</span>
    <span class="verdict">${verdict !== 'uncontested' && badge(verdict)}</span>
    ${error_head && html`<span class="remark failed">${oneLine(error_head)}</span>`}
  </a></li>`;
}

export function callListCard({ calls, total, newer, older }: CallPage, address: Address) {
  const rows = calls.map((call) => callRow(withVerdict(call), address));
  const pageLink = (text: string, key: 'after' | 'before', cursor?: string) =>
    cursor && link(address.with({ [key]: cursor }), text, 'button');
  const pages =
    address.query.order === 'oldest'
      ? [pageLink('← Older', 'before', older), pageLink('Newer →', 'after', newer)]
      : [pageLink('← Newer', 'after', newer), pageLink('Older →', 'before', older)];
  return card('calls', plural(total, 'call'), [
    html`<ol class="call-list">${rows}</ol>`,
    (newer || older) && html`<nav class="pages" aria-label="Pages">${pages}</nav>`,
  ]);
}
