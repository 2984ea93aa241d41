import { stringifyExact } from '../base/exact-json.ts';
import { shellWord } from '../base/printable.ts';
import { count, listOf, plural } from '../base/wording.ts';
import { isFailure } from '../model/call.ts';
import { cutText } from '../model/privacy/cut.ts';
import type { Conversation, ConversationSummary, Turn } from '../reports/conversations.ts';
import type { Block } from './document.ts';
import { requestInWords, verdictInWords } from './explain.ts';
import { localTime } from './units.ts';

const SHORTEST_ID = 8;
const REQUEST_LENGTH = 400;
const DETAIL_LENGTH = 150;

/** The shortest start of each id, from eight characters on, that none of the `others` shares. */
function shortIds(ids: string[], others: string[]): string[] {
  return ids.map((id) => {
    const alike = others.filter((other) => other !== id && other.startsWith(id.slice(0, SHORTEST_ID)));
    let length = SHORTEST_ID;
    while (length < id.length && alike.some((other) => other.startsWith(id.slice(0, length)))) length++;
    return id.slice(0, length);
  });
}

export const lastFolder = (project: string | null) => project?.split(/[/\\]/).findLast(Boolean) ?? '-';

export const findingsInWords = ({ errors, flagged }: ConversationSummary) =>
  [flagged > 0 && `${count(flagged)} misrouted`, errors > 0 && `${count(errors)} failed`]
    .filter(Boolean)
    .join(', ');

export function conversationsBlocks(all: ConversationSummary[], most: number, storeOptions: string): Block[] {
  const shown = all.slice(0, most);
  const idsOf = (conversations: ConversationSummary[]) => conversations.map(({ id }) => id);
  const ids = shortIds(idsOf(shown), idsOf(all));
  const rows = shown.map((conversation, at) => [
    ids[at] as string,
    localTime(conversation.started),
    lastFolder(conversation.project),
    conversation.client ?? '-',
    count(conversation.calls),
    findingsInWords(conversation),
  ]);
  const columns = [
    { title: 'Id', whole: true },
    { title: 'Started', whole: true },
    { title: 'Project' },
    { title: 'Client' },
    { title: 'Calls', align: 'right' as const },
    { title: 'Findings', whole: true },
  ];
  const worst = [shown.findIndex(({ flagged }) => flagged), shown.findIndex(({ errors }) => errors), 0];
  const example = shown[worst.find((at) => at >= 0) as number] as ConversationSummary;
  const footnote =
    shown.length < all.length
      ? `These are the latest ${most} of ${count(all.length)}. --limit shows more.`
      : undefined;
  const command = `mcp-attrib conversations ${shellWord(example.id)}${storeOptions}`;
  return [{ columns, rows, footnote }, { items: [{ text: 'To see what happened in one:', command }] }];
}

const ENDINGS: Partial<Record<Turn['calls'][number]['outcome'], string>> = {
  empty: 'It came back empty.',
  cancelled: 'It was cancelled.',
  rejected: 'It was declined.',
  blocked: 'It was stopped before it reached the server.',
  unanswered: 'No answer came.',
};

function callDetails(call: Turn['calls'][number]): string[] {
  const { outcome, error_head, created, verdict, evidence, args_summary } = call;
  const oneLine = (text: string) => cutText(text.replace(/\s+/g, ' '), DETAIL_LENGTH);
  const failure = isFailure(outcome) && (error_head ? `It failed: ${oneLine(error_head)}` : 'It failed.');
  const isJudged = verdict !== 'uncontested' && verdict !== 'undecided';
  return [
    Object.keys(args_summary).length > 0 && oneLine(stringifyExact(args_summary)),
    ENDINGS[outcome] ?? failure,
    created && `It created ${created}`,
    isJudged && `${verdict}: ${verdictInWords({ call })} ${evidence[0]?.message ?? ''}`,
  ].filter((detail) => typeof detail === 'string');
}

function turnBlocks({ request, calls }: Turn): Block[] {
  const heading = request
    ? `> ${requestInWords(request, REQUEST_LENGTH)}`
    : 'No request was recorded for these calls.';
  const entries = calls.map((call) => ({
    line: [localTime(call.ts, 'HH:mm:ss'), `${call.server_name} ${call.tool_name}`, call.id].join('  '),
    details: callDetails(call),
  }));
  return [{ heading }, { entries }];
}

export function conversationBlocks(conversation: Conversation): Block[] {
  const { id, client, project, started, calls, turns } = conversation;
  const servers = [...new Set(turns.flatMap((turn) => turn.calls.map(({ server_name }) => server_name)))];
  const findings = findingsInWords(conversation);
  return [
    { heading: `Conversation ${id}` },
    {
      text: `From ${localTime(started)}, ${client ?? 'the client'} made ${plural(calls, 'call')} to ${listOf(servers)}${project ? ` in ${project}` : ''}${findings ? ` (${findings})` : ''}.`,
    },
    ...turns.flatMap(turnBlocks),
  ];
}
