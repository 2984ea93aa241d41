// The list of conversations, and what happened in one.
import { count, listOf, plural } from '../../base/wording.ts';
import { isFlagged } from '../../model/verdict.ts';
import type {
  Conversation,
  ConversationPage,
  ConversationSummary,
  Turn,
} from '../../reports/conversations.ts';
import { findingsInWords, lastFolder } from '../conversations.ts';
import { requestInWords, verdictInWords } from '../explain.ts';
import { localTime } from '../units.ts';
import type { Address, LinkTo } from './address.ts';
import { type CallDisplay, callRow, reason, waitsNote } from './call-list.ts';
import { type Content, card, figure, html, link, table } from './markup.ts';

const REQUEST_LENGTH = 1000;
const ID_LENGTH = 13;
const PAGE = 50;

export function conversationsTable(conversations: ConversationSummary[], to: LinkTo) {
  const rows = conversations.map(({ id, started, project, client, calls, errors, flagged }) => {
    const story = to('/conversation', { id });
    return [
      link(story, html`<b>${localTime(started)}</b>`, 'whole'),
      lastFolder(project),
      client,
      html`<code>${id.slice(0, ID_LENGTH)}</code>`,
      count(calls),
      figure(to('/calls', { session: id, only: 'failed' }), errors, 'failed'),
      figure(to('/calls', { session: id, only: 'misrouted' }), flagged, 'wrong'),
    ];
  });
  return table(['Started', 'Project', 'Client', 'Id', 'Calls', 'Failed', 'Flagged'], 4, rows);
}

export function conversationInWords(conversation: ConversationSummary): string {
  const { client, project, started, calls } = conversation;
  const findings = findingsInWords(conversation);
  const where = project ? ` in ${lastFolder(project)}` : '';
  return `${localTime(started)}: ${client ?? 'the client'} made ${plural(calls, 'call')}${where}${findings && ` (${findings})`}.`;
}

/** Why a call has its verdict. Reasons may quote arguments, so without values only the verdict is given. */
function reasons(call: Turn['calls'][number], { withValues }: CallDisplay): Content {
  const flagged = isFlagged(call.verdict);
  const evidence = withValues ? call.evidence.filter(({ kind }) => flagged || kind === 'judge') : [];
  return (
    (flagged || evidence.length > 0) &&
    html`<ul class="reasons">${flagged && html`<li class="${call.verdict}">${verdictInWords({ call })}</li>`}${evidence.map(reason)}</ul>`
  );
}

function requestQuote(request: Turn['request'], withText: boolean) {
  if (!request) return html`<p class="quiet">No request was recorded for these calls.</p>`;
  if (withText) return html`<blockquote>${requestInWords(request, REQUEST_LENGTH)}</blockquote>`;
  const named = request.servers.length > 0 && ` that named ${listOf(request.servers)}`;
  return html`<blockquote class="quiet">A request${named}</blockquote>`;
}

/** Each request, and the calls that followed it. */
export const story = ({ turns }: Conversation, display: CallDisplay & { withRequests: boolean }) => [
  turns.map(
    ({ request, calls }) => html`<div class="turn">
      ${requestQuote(request, display.withRequests)}
      <ol class="call-list">${calls.map((call) => callRow(call, display, reasons(call, display)))}</ol>
    </div>`,
  ),
  waitsNote(turns.flatMap(({ calls }) => calls)),
];

/** `before` in the address is the last conversation of the page before, so that new ones do not shift the pages. */
export function conversationsCard(all: ConversationSummary[], address: Address) {
  const { only, before } = address.query;
  const misrouted = all.filter(({ flagged }) => flagged > 0);
  const chosen = only === 'misrouted' ? misrouted : all;
  const start = chosen.findIndex(({ id }) => id === before) + 1;
  const shown = chosen.slice(start, start + PAGE);
  const toggle =
    chosen === all
      ? misrouted.length > 0 &&
        link(
          address.with({ only: 'misrouted' }),
          `Show only the ${count(misrouted.length)} with a call that is flagged as misrouted`,
        )
      : link(address.with({ only: null }), `Show all ${count(all.length)}`);
  return card('conversations', plural(chosen.length, 'conversation'), [
    toggle && html`<p>${toggle}</p>`,
    shown.length > 0
      ? conversationsTable(shown, address.to)
      : html`<p class="quiet">Widen the period, or drop a filter.</p>`,
    chosen.length > PAGE &&
      html`<nav class="pages" aria-label="Pages">
        ${start > 0 && link(address.with({ before: chosen[start - PAGE - 1]?.id }), '← Newer', 'button')}
        ${start + PAGE < chosen.length && link(address.with({ before: shown.at(-1)?.id }), 'Older →', 'button')}
      </nav>`,
  ]);
}

export function conversationCard({ conversation, next }: ConversationPage, address: Address) {
  const { after } = address.query;
  const pages = [
    after && link(address.with({}), '← From the start', 'button'),
    next && link(address.with({ after: next }), 'Later →', 'button'),
  ];
  return [
    html`<div class="title">${link(address.view('/conversations'), '← Conversations', 'button')}
      <h1>${after || next ? 'Part of a conversation' : 'Conversation'}</h1><code>${conversation.id}</code></div>`,
    card('story', conversationInWords(conversation), [
      story(conversation, { address, withValues: true, withRequests: true }),
      (after || next) && html`<nav class="pages" aria-label="Pages">${pages}</nav>`,
    ]),
  ];
}
