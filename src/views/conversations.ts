import { stringifyExact } from '../base/exact-json.ts';
import { operandWith } from '../base/printable.ts';
import { count, listOf, plural } from '../base/wording.ts';
import { cutText } from '../model/privacy/cut.ts';
import { isFlagged } from '../model/verdict.ts';
import type { Conversation, ConversationSummary, Turn } from '../reports/conversations.ts';
import { plainError } from '../reports/failures.ts';
import type { Block } from './document.ts';
import { OUTCOMES, requestInWords, verdictInWords } from './explain.ts';
import { cutToLine } from './terminal.ts';
import { localTime } from './units.ts';

const SHORTEST_ID = 8;
const REQUEST_LENGTH = 400;
const ERROR_LENGTH = 200;
const ARGUMENTS_WIDTH = 76;

type Call = Turn['calls'][number];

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
  [flagged > 0 && `${count(flagged)} flagged as misrouted`, errors > 0 && `${count(errors)} failed`]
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
    count(conversation.errors),
    count(conversation.flagged),
  ]);
  const columns = [
    { title: 'Id', whole: true },
    { title: 'Started', whole: true },
    { title: 'Project' },
    { title: 'Client' },
    ...['Calls', 'Failed', 'Flagged'].map((title) => ({ title, align: 'right' as const })),
  ];
  const worst = [shown.findIndex(({ flagged }) => flagged), shown.findIndex(({ errors }) => errors), 0];
  const example = shown[worst.find((at) => at >= 0) as number] as ConversationSummary;
  const footnote = [
    shown.some(({ flagged }) => flagged) && 'A flagged call went, or likely went, to the wrong server.',
    shown.length < all.length &&
      `These are the latest ${most} of ${count(all.length)}, and --limit shows more.`,
  ]
    .filter(Boolean)
    .join(' ');
  const command = `mcp-attrib conversations ${operandWith(example.id, storeOptions)}`;
  return [{ columns, rows, footnote }, { items: [{ text: 'To see what happened in one:', command }] }];
}

function callDetails(call: Call): string[] {
  const { outcome, error_head, created, args_summary, verdict, evidence } = call;
  const error = error_head ? `: ${cutText(plainError(error_head), ERROR_LENGTH)}` : '.';
  return [
    Object.keys(args_summary).length > 0 && cutToLine(stringifyExact(args_summary), ARGUMENTS_WIDTH),
    outcome !== 'ok' && outcome !== 'unknown' && OUTCOMES[outcome] + error,
    created && `Wrote: ${created}`,
    (isFlagged(verdict) || verdict === 'right') &&
      `${verdictInWords({ call })} ${evidence[0]?.message ?? ''}`,
  ].filter((detail) => typeof detail === 'string');
}

function turnBlocks({ request, calls }: Turn, started: string): Block[] {
  const heading = request
    ? `> ${requestInWords(request, REQUEST_LENGTH)}`
    : 'No request was recorded for these calls.';
  const dayOf = (ts: string) => localTime(ts, 'yyyy-MM-dd');
  const entries = calls.map((call) => {
    const time = localTime(call.ts, dayOf(call.ts) === dayOf(started) ? 'HH:mm:ss' : 'yyyy-MM-dd HH:mm:ss');
    return {
      line: `${time}  ${call.tool_name} on ${call.server_name}  (${call.id})`,
      details: callDetails(call),
    };
  });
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
    ...turns.flatMap((turn) => turnBlocks(turn, started)),
  ];
}
