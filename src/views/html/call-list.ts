import { stringifyExact } from '../../base/exact-json.ts';
import { plural } from '../../base/wording.ts';
import { isFailure } from '../../model/call.ts';
import { cutText } from '../../model/privacy/cut.ts';
import type { CallPage } from '../../reports/call-list.ts';
import { type Explanation, withVerdict } from '../../reports/explain.ts';
import { WAITS_NOTE } from '../sentences.ts';
import { localTime, timed } from '../units.ts';
import type { Address } from './address.ts';
import { badge, type Content, card, html, lines, link, oneLine } from './markup.ts';
import { plainly } from './words.ts';

const ARGUMENTS_LENGTH = 200;

type Call = Explanation['call'];

export interface CallDisplay {
  /** The page that shows the call. The HTML report has none, and so no links. */
  address?: Address;
  /** Whether arguments and errors may be shown. */
  withValues: boolean;
}

/** One reason for a verdict, or one anomaly. What a model said is marked as such. */
export const reason = ({ kind, message }: { kind: string; message: string }) =>
  html`<li>${kind === 'judge' ? badge('model', 'model') : badge(kind.replaceAll('_', ' '), 'quiet')} ${lines(message)}</li>`;

export function verdictBadge({ verdict, evidence }: Call) {
  const isLikelyRight = verdict === 'undecided' && evidence.some((found) => found.verdict === 'right');
  return verdict !== 'uncontested' && badge(isLikelyRight ? 'likely right' : verdict, verdict);
}

const includesWaits = ({ duration_ms, sources }: Call) =>
  duration_ms !== undefined && !sources.includes('wire');

export const waitsNote = (calls: Call[]) =>
  calls.some(includesWaits) && html`<p class="footnote quiet">${WAITS_NOTE}</p>`;

/** A call as one link. From a list it carries the list's state, so that the call's page can lead back. */
export function callRow(call: Call, { address, withValues }: CallDisplay, more?: Content) {
  const { id, ts, server_name, tool_name, args_summary, outcome, error_head, created, duration_ms } = call;
  const content = html`<time class="quiet">${localTime(ts, 'yyyy-MM-dd HH:mm:ss')}</time>
    <span class="route"><b>${tool_name}</b> <span class="quiet">on</span> ${server_name}</span>
    <span class="arguments quiet">${withValues ? cutText(stringifyExact(args_summary), ARGUMENTS_LENGTH) : id}</span>
    <span class="outcome ${isFailure(outcome) && 'failed'}">${plainly(outcome)}</span>
    <span class="took quiet">${timed(duration_ms ?? null, includesWaits(call))}</span>
    <span class="verdict">${verdictBadge(call)}</span>
    ${withValues && error_head && html`<span class="remark failed">${oneLine(error_head)}</span>`}
    ${withValues && created && html`<span class="remark">It created ${created}</span>`}
    ${more}`;
  if (!address) return html`<li><div>${content}</div></li>`;
  const href =
    address.path === '/conversation'
      ? address.to('/call', { id })
      : address.bare('/call', { ...address.query, id });
  return html`<li><a href="${href}" aria-current="${String(id === address.query.id)}">${content}</a></li>`;
}

export function callListCard({ calls, total, newer, older }: CallPage, address: Address) {
  const shown = calls.map(withVerdict);
  const rows = shown.map((call) => callRow(call, { address, withValues: true }));
  const pageLink = (text: string, key: 'after' | 'before', cursor?: string) =>
    cursor && link(address.with({ [key]: cursor }), text, 'button');
  const pages =
    address.query.order === 'oldest'
      ? [pageLink('← Older', 'before', older), pageLink('Newer →', 'after', newer)]
      : [pageLink('← Newer', 'after', newer), pageLink('Older →', 'before', older)];
  return card('calls', plural(total, 'call'), [
    html`<ol class="call-list">${rows}</ol>`,
    waitsNote(shown),
    (newer || older) && html`<nav class="pages" aria-label="Pages">${pages}</nav>`,
  ]);
}
