import { stringifyExact } from '../base/exact-json.ts';
import { printable } from '../base/printable.ts';
import { isFailure } from '../model/call.ts';
import { cutText } from '../model/privacy/cut.ts';
import { type IndexedCall, recordIn } from '../reports/calls.ts';
import { styled, WIDTH } from './terminal.ts';
import { duration, localTime } from './units.ts';

const ROOM_FOR_MARKER = 8;

/** Each call takes two lines and no columns, since `--follow` cannot know how wide later calls will be. */
export function callLines(call: IndexedCall): string {
  const { id, server_name, tool_name, outcome, duration_ms, args_summary } = recordIn(call);
  const { verdict } = call.analysis;
  const head = [
    localTime(call.ts, 'yyyy-MM-dd HH:mm:ss'),
    styled('bold', printable(`${server_name} ${tool_name}`)),
    isFailure(outcome) ? styled('red', outcome) : outcome,
    duration_ms !== undefined && duration(duration_ms),
    verdict !== 'uncontested' &&
      styled(verdict === 'wrong' ? 'red' : verdict === 'suspect' ? 'yellow' : 'dim', verdict),
  ];
  const detail = printable(`  ${id}  ${stringifyExact(args_summary)}`);
  const width = Math.max(process.stdout.columns ?? WIDTH, id.length + 30);
  return `${head.filter(Boolean).join('  ')}\n${styled('dim', detail.length > width ? cutText(detail, width - ROOM_FOR_MARKER) : detail)}`;
}
