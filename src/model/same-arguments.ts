// Compares the arguments of two records of what may be one call, where their hashes cannot tell.
import { asArray, isSameJson } from '../base/json.ts';
import type { CallRecord } from './call.ts';
import { MORE } from './privacy/cut.ts';

type Arguments = Pick<CallRecord, 'args_summary' | 'masked' | 'cut'>;

/** Whether a wrapper was killed after it had forwarded this call, and before it had summarized the arguments. */
export const lostItsArguments = ({ args_hash, cut }: CallRecord) =>
  args_hash === undefined && cut?.[0] === MORE;

/**
 * Whether two summaries agree in every argument that both kept whole. What gets masked differs between
 * versions, and between processes that know different secrets, so the other arguments prove nothing.
 */
export function argumentsAgree(a: Arguments, b: Arguments): boolean {
  const altered = new Set([a.masked, a.cut, b.masked, b.cut].flatMap(asArray));
  return Object.keys({ ...a.args_summary, ...b.args_summary }).every((key) => {
    const [ours, theirs] = [a.args_summary[key], b.args_summary[key]];
    const mayBeLeftOut = altered.has(MORE) && (ours === undefined || theirs === undefined);
    return altered.has(key) || mayBeLeftOut || isSameJson(ours, theirs);
  });
}
