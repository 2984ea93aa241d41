import { distinct, groupBy, sumOf } from '../base/collections.ts';
import { operandWith } from '../base/printable.ts';
import { count, listOf, plural } from '../base/wording.ts';
import type { ObservationSource } from '../model/observation.ts';
import type { ServerDetail, ServerSummary, Use } from '../reports/servers.ts';
import { type Block, grid, list } from './document.ts';
import { localTime, roughly } from './units.ts';

const SOURCES: Record<ObservationSource, string> = {
  wire: 'wrapper',
  hook: 'hook',
  transcript: 'transcript',
};

/** What stands in place of the date of last use. */
const WITHOUT_CALLS: Record<ServerSummary['status'], string> = {
  used: 'never',
  unused: 'never',
  hidden: 'hidden',
  failed_to_start: 'no start',
  disabled: 'disabled',
  unwatched: 'unknown',
};

// Fewer calls than this are too little to go by in dropping a server.
const ENOUGH_CALLS = 30;

const TITLES = ['Last used', 'Calls', 'Failed', 'Tools', 'Results'];

const TOKENS_NOTE =
  'Tools and Results are estimated tokens: what the descriptions of the tools add to a request, and what all the calls returned. A dash is not known.';

export const seenByInWords = ({ seen_by }: ServerSummary) =>
  seen_by.map((source) => SOURCES[source]).join(', ') || 'nothing';

export const lastUsedInWords = ({ last_used }: Use, status: ServerSummary['status']) =>
  last_used ? localTime(last_used, 'yyyy-MM-dd') : WITHOUT_CALLS[status];

const tokens = (figure: number | null) => (figure === null ? '-' : roughly(figure));

const figures = (use: Use) => [
  count(use.calls),
  count(use.errors),
  tokens(use.description_tokens),
  tokens(use.result_tokens),
];

export const failureNotes = (rows: Pick<Use, 'top_error'>[]) =>
  rows.map(({ top_error }) => top_error && `Commonest failure: ${top_error}`);

/** Which servers can be dropped, and which only look as if they could. */
export function idleServersInWords(servers: ServerSummary[]): string[] {
  const idle = groupBy(servers, ({ status, configured, calls_elsewhere }) => {
    if (status !== 'unused' || !configured) return status;
    return calls_elsewhere >= ENOUGH_CALLS ? 'droppable' : 'too_early';
  });
  const droppable = idle.get('droppable') ?? [];
  const cost = sumOf(droppable, ({ description_tokens }) => description_tokens ?? 0);
  const [fewest = 0, ...more] = distinct(droppable.map((one) => one.calls_elsewhere)).sort((a, b) => a - b);
  const calls = `${count(fewest)}${more.length > 0 ? ' or more' : ''} calls`;
  const saving = cost ? ` That would save about ${plural(cost, 'token')} of descriptions.` : '';
  const sentences = {
    droppable: (names: string) => `You could drop ${names}, which got none of ${calls}.${saving}`,
    too_early: (names: string) => `Too few calls were seen to tell whether you need ${names}.`,
    unused: (names: string) => `On offer and not called, but in none of your configs here: ${names}.`,
    hidden: (names: string) =>
      `Keep ${names}: the calls may have gone to another server with the same tools.`,
    failed_to_start: (names: string) => `${names} failed to start every time.`,
    unwatched: (names: string) => `Nothing has seen ${names} run, so there may have been calls.`,
  };
  return Object.entries(sentences).flatMap(([kind, sentence]) => {
    const names = idle.get(kind as keyof typeof sentences)?.map(({ server_name }) => server_name);
    return names ? sentence(listOf(names)) : [];
  });
}

export function serversBlocks(servers: ServerSummary[], options: string): Block[] {
  const rows = servers.map((server) => [
    server.server_name,
    // Three sources would not fit, and beside a wrapper and a hook the transcript matters least.
    seenByInWords({ ...server, seen_by: server.seen_by.slice(0, 2) }),
    lastUsedInWords(server, server.status),
    ...figures(server),
  ]);
  const command = `mcp-attrib servers ${operandWith(servers[0]?.server_name ?? '', options)}`;
  return [
    ...grid(['Server', 'Seen by', ...TITLES], 3, rows, { notes: failureNotes(servers) }),
    { text: TOKENS_NOTE },
    ...list([
      ...idleServersInWords(servers).map((text) => ({ text })),
      { text: "To see a server's tools:", command },
    ]),
  ];
}

export function serverBlocks(server: ServerDetail): Block[] {
  const { server_name, tools, status, calls, errors } = server;
  const rows = tools.map((tool) => [tool.tool_name, lastUsedInWords(tool, status), ...figures(tool)]);
  const used = `${plural(calls, 'call')}, of which ${count(errors)} failed. Seen by: ${seenByInWords(server)}.`;
  return [
    { heading: server_name },
    { text: [used, ...idleServersInWords([server])].join(' ') },
    ...grid(['Tool', ...TITLES.with(3, 'Description')], 2, rows, { notes: failureNotes(tools) }),
    {
      text:
        rows.length > 0
          ? 'Description and Results are estimated tokens. A dash is not known.'
          : 'Its tools are not known.',
    },
  ];
}
