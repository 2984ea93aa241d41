import { stringifyExact } from '../../base/exact-json.ts';
import { isWriteTool } from '../../model/writes.ts';
import { type Detection, type Detector, MINUTE_MS, type Sighting } from './detector.ts';

const DIFFERENT_ARGUMENTS = 4;
// Shorter results, such as acknowledgements, are rightly the same whatever was asked.
const TRIVIAL_BYTES = 128;
// Asking for more, or for longer, rightly gives the same result when there is no more.
const BOUND = /limit|max|size|count|per_?page|timeout|depth|length|^(?:n|k|num|top_?k|first|lines)$|^num_/i;

interface SameResults {
  result: string;
  asked: string[];
  pending: number[];
}

function statedOtherwise({ seq, notable, record }: Sighting): Detection | undefined {
  const mismatch = notable ? record().mismatch : undefined;
  if (!mismatch) return undefined;
  const { key, asked, got } = mismatch;
  return { seqs: [seq], detail: `the result states another ${key}`, quote: `asked for ${asked}, got ${got}` };
}

/** What a call asks for, apart from how much of it. */
function questionOf({ record, argsHash }: Sighting): string {
  const { args_summary, omitted_hash } = record();
  const args = Object.entries(args_summary);
  const asked = args.filter(([key, value]) => typeof value !== 'number' || !BOUND.test(key));
  return asked.length === args.length ? `${argsHash}` : stringifyExact([asked, omitted_hash]);
}

export const argumentIgnored: Detector<SameResults> = {
  forgetAfterMs: 60 * MINUTE_MS,
  see(call, memory) {
    const { seq, contest, route, tool, argsHash, resultHash } = call;
    const stated = statedOtherwise(call);
    if (stated || call.outcome !== 'ok' || !argsHash || !resultHash) return stated;

    const slot = memory(contest.host, route);
    const run = slot.state;
    if (run?.result !== resultHash) {
      slot.state = { result: resultHash, asked: [argsHash], pending: [seq] };
      return undefined;
    }
    if ((call.bytes ?? 0) < TRIVIAL_BYTES || run.asked.includes(argsHash)) return undefined;
    if (isWriteTool(contest.tool ?? { name: tool })) return undefined;
    const question = questionOf(call);
    if (run.asked.includes(question)) return undefined;
    const asked = [...run.asked, question].slice(-DIFFERENT_ARGUMENTS);
    const seqs = [...run.pending, seq];
    const found = asked.length === DIFFERENT_ARGUMENTS;
    slot.state = { result: resultHash, asked, pending: found ? [] : seqs };
    return found ? { seqs, detail: 'different arguments keep giving one result' } : undefined;
  },
};
