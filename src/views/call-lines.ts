import { stringifyExact } from '../base/exact-json.ts';
import { printable, shellWord } from '../base/printable.ts';
import { isFailure } from '../model/call.ts';
import { cutText } from '../model/privacy/cut.ts';
import { isFlagged } from '../model/verdict.ts';
import { type IndexedCall, recordIn } from '../reports/calls.ts';
import { plainError } from '../reports/failures.ts';
import type { Note } from './sentences.ts';
import { paragraph, styled, WIDTH } from './terminal.ts';
import { durationInWords, localTime } from './units.ts';

const ROOM_FOR_MARKER = 8;

/** What is needed to find and undo a write. None of it is cut or wrapped, so that it can be copied. */
function wholeDetails(call: IndexedCall): string[] {
  const { id, args_summary, created, project } = recordIn(call);
  const { meant_server, evidence, verdict, dismissed } = call.analysis;
  const why = `${meant_server ? `Meant for ${meant_server}. ` : ''}${evidence[0]?.message ?? ''}`;
  return [
    printable(`  ${id}${project ? `  in ${project}` : ''}${dismissed ? '  (dismissed)' : ''}`),
    printable(`  ${stringifyExact(args_summary)}`),
    ...(created ? [printable(`  Created: ${created}`)] : []),
    ...(isFlagged(verdict) ? [paragraph(why, '  ')] : []),
  ];
}

/** A call takes several lines and no columns, since `--follow` cannot know how wide later calls will be. */
export function callLines(call: IndexedCall, { whole = false } = {}): string {
  const {
    id,
    server_name,
    tool_name,
    outcome,
    duration_ms,
    args_summary,
    error_head,
    waited_ms,
    ts_inferred,
  } = recordIn(call);
  const { verdict, origin } = call.analysis;
  const head = [
    localTime(call.ts, 'yyyy-MM-dd HH:mm:ss') + (ts_inferred ? ' (guessed)' : ''),
    styled('bold', printable(`${server_name} ${tool_name}`)),
    isFailure(outcome) ? styled('red', outcome) : outcome,
    duration_ms !== undefined && durationInWords(duration_ms, { origin, waited_ms }),
    verdict !== 'uncontested' &&
      styled(verdict === 'wrong' ? 'red' : verdict === 'suspect' ? 'yellow' : 'dim', verdict),
  ];
  const width = Math.max(process.stdout.columns ?? WIDTH, id.length + 30);
  const fitted = (text: string) => {
    const line = printable(`  ${text}`);
    return styled('dim', line.length > width ? cutText(line, width - ROOM_FOR_MARKER) : line);
  };
  return [
    head.filter(Boolean).join('  '),
    ...(whole ? wholeDetails(call) : [fitted(`${id}  ${stringifyExact(args_summary)}`)]),
    ...(error_head ? [fitted(plainError(error_head))] : []),
  ].join('\n');
}

/** How a misfiled write leaves "Needs attention". */
export const cleanUpSteps = (id: string, storeOptions: string): Note[] => [
  {
    text: 'Once you have cleaned one up, record that it was wrong:',
    command: `mcp-attrib label ${shellWord(id)} wrong${storeOptions}`,
  },
  {
    text: 'If it went to the right server after all:',
    command: `mcp-attrib label ${shellWord(id)} right${storeOptions}`,
  },
  {
    text: 'To put it aside without saying which:',
    command: `mcp-attrib dismiss ${shellWord(id)}${storeOptions}`,
  },
];
