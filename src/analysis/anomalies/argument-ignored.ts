import { stringifyExact } from '../../base/exact-json.ts';
import { MINUTE_MS } from '../../base/times.ts';
import { isWriteTool } from '../../model/writes.ts';
import type { Detection, Detector, ScannedCall } from './detector.ts';

const DIFFERENT_ARGUMENTS = 4;
// Shorter results, such as acknowledgements, are rightly the same whatever was asked.
const TRIVIAL_BYTES = 128;
// Asking for more, or for longer, rightly gives the same result when there is no more.
const BOUND = /limit|max|size|count|per_?page|timeout|depth|length|^(?:n|k|num|top_?k|first|lines)$|^num_/i;

/** Calls of one tool in a row that all gave one result. */
interface SameResults {
  result: string;
  /** The last few different questions among them. */
  asked: string[];
  /** Those that have not been reported yet. */
  pending: number[];
}

function findMismatch(call: ScannedCall): Detection | undefined {
  const mismatch = call.mismatch && call.record().mismatch;
  if (!mismatch) return undefined;
  const { key, asked, got } = mismatch;
  return {
    seqs: [call.seq],
    detail: `the result states another ${key}`,
    quote: `asked for ${asked}, got ${got}`,
  };
}

/** What a call asks for, apart from how much of it. */
function toQuestion({ record, args_hash }: ScannedCall): string {
  const { args_summary, omitted_hash } = record();
  const args = Object.entries(args_summary);
  const asked = args.filter(([key, value]) => typeof value !== 'number' || !BOUND.test(key));
  return asked.length === args.length ? `${args_hash}` : stringifyExact([asked, omitted_hash]);
}

export const argumentIgnored: Detector<SameResults> = {
  forgetAfterMs: 60 * MINUTE_MS,
  see(call, memory) {
    const { seq, contest, server_name, tool_name, args_hash, result_hash } = call;
    const stated = findMismatch(call);
    if (stated || call.outcome !== 'ok' || !args_hash || !result_hash) return stated;

    const slot = memory(`${contest.host} ${server_name} ${tool_name}`);
    const run = slot.state;
    if (run?.result !== result_hash) {
      slot.state = { result: result_hash, asked: [args_hash], pending: [seq] };
      return undefined;
    }
    if ((call.result_bytes ?? 0) < TRIVIAL_BYTES || run.asked.includes(args_hash)) return undefined;
    if (isWriteTool(contest.tool ?? { name: tool_name })) return undefined;
    const question = toQuestion(call);
    if (run.asked.includes(question)) return undefined;
    const asked = [...run.asked, question].slice(-DIFFERENT_ARGUMENTS);
    const seqs = [...run.pending, seq];
    const found = asked.length === DIFFERENT_ARGUMENTS;
    slot.state = { result: result_hash, asked, pending: found ? [] : seqs };
    return found ? { seqs, detail: 'different arguments keep giving one result' } : undefined;
  },
};
