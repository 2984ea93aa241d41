// The parts that the short and the full report have in common.

import { sumOf } from '../../base/collections.ts';
import { DAY_MS } from '../../base/times.ts';
import { count, listOf, plural } from '../../base/wording.ts';
import type { ReportContext } from '../../reports/context.ts';
import type { AttentionItem, Comparison, Figures, Overview } from '../../reports/overview/shape.ts';
import { type Block, grid, list, section } from '../document.ts';
import { flaggedInWords, prefixingInWords, rateInWords } from '../rate.ts';
import { NOTHING_FOUND, type Note, periodInWords } from '../sentences.ts';
import { localTime, roughly } from '../units.ts';

/** What to do while the store is empty. */
export function firstSteps({ isInstalled, options }: ReportContext): Note[] {
  const importStep = {
    text: 'Read the transcripts that your agents have already written:',
    command: `mcp-attrib import${options.home}`,
  };
  if (isInstalled)
    return [
      {
        text: 'Logging is set up. Restart your client and use a tool, and its call will show here. If it does not, find out why:',
        command: `mcp-attrib doctor${options.home}`,
      },
      importStep,
    ];
  return [
    importStep,
    {
      text: 'Log every call from now on (then restart your client):',
      command: `mcp-attrib install${options.home}`,
    },
  ];
}

export function openingBlocks(overview: Overview, context: ReportContext): Block[] {
  if (overview.calls > 0) {
    const [headline, ...basis] = rateInWords(overview);
    const fix = prefixingInWords(overview).join(' ');
    return [
      { text: headline as string, strong: true },
      { text: basis.join(' ') },
      ...(fix ? [{ text: fix }] : []),
    ];
  }
  if (context.anyCalls) return [{ text: 'No calls match. Widen the period, or drop a filter.' }];
  return [{ text: 'No calls are logged yet.' }, { items: firstSteps(context) }];
}

/** An old finding says when it was, so that it is not taken for today's. A command is not repeated. */
function toNote({ message, last_seen, next_step }: AttentionItem, next?: AttentionItem): Note {
  const isOld = last_seen !== null && Date.now() - Date.parse(last_seen) > DAY_MS;
  return {
    text: isOld ? `${localTime(last_seen, 'yyyy-MM-dd')}: ${message}` : message,
    command: next_step === next?.next_step ? undefined : next_step,
  };
}

export function attentionBlocks({ attention, calls }: Overview, most: number): Block[] {
  if (attention.length === 0) return calls > 0 ? section('Needs attention', [{ text: NOTHING_FOUND }]) : [];
  const shown = attention.slice(0, most);
  const part = shown.length < attention.length ? ` (the first ${most} of ${count(attention.length)})` : '';
  return section(`Needs attention${part}`, list(shown.map((item, at) => toNote(item, shown[at + 1]))));
}

const FIGURES: (keyof Figures)[] = ['calls', 'errors', 'flagged', 'result_tokens'];

/** What changed, in sentences and as a table of the totals and the first `most` servers. */
export function describeComparison({ period, wrong_server, servers }: Comparison, most: number) {
  const heading = `Compared with ${localTime(period.since)} to ${localTime(period.until)}`;
  const titles = ['Server', 'Calls', 'Failed', 'Misrouted', 'Result tokens'];
  if (servers.length === 0) return { heading, text: 'Neither period has a call.', titles, rows: [] };
  const change = (before: number, after: number) =>
    before === after ? roughly(after) : `${roughly(before)} → ${roughly(after)}`;
  const totalOf = (side: 'before' | 'after', key: keyof Figures) =>
    sumOf(servers, (server) => server[side][key]);
  const named = (kind: 'new' | 'vanished', title: string) => {
    const names = servers.filter((server) => server.change === kind).map(({ server_name }) => server_name);
    return names.length > 0 ? `${title}: ${listOf(names, Math.min(most, 12))}.` : [];
  };
  const sentences =
    wrong_server.before.calls === 0
      ? ['That period has no calls.']
      : [
          `Flagged as misrouted then: ${flaggedInWords(wrong_server.before)}. Now: ${flaggedInWords(wrong_server.after)}.`,
          ...[named('new', 'New, or newly called'), named('vanished', 'Gone, or no longer called')].flat(),
        ];
  const rows = servers
    .filter(({ before, after }) => before.calls + after.calls > 0)
    .slice(0, most)
    .map(({ server_name, before, after }) => [
      server_name,
      ...FIGURES.map((key) => change(before[key], after[key])),
    ]);
  const total = [
    'All servers',
    ...FIGURES.map((key) => change(totalOf('before', key), totalOf('after', key))),
  ];
  return { heading, text: sentences.join(' '), titles, rows: [total, ...rows] };
}

export function comparisonBlocks(comparison: Comparison, most: number): Block[] {
  const { heading, text, titles, rows } = describeComparison(comparison, most);
  return [{ heading }, { text }, ...grid(titles, 1, rows)];
}

export const titleOf = ({ calls, period }: Overview) => `${plural(calls, 'call')}, ${periodInWords(period)}`;
