import { stringifyExact } from '../../base/exact-json.ts';
import type { Json } from '../../base/json.ts';
import type { CallRecord } from '../../model/call.ts';
import { isIntact } from '../../model/privacy/mask.ts';

// Words such as "open" and "main" turn up in requests that have nothing to do with each other.
const SETTING = /^(?:state|status|sort|order|direction|type|format|mode|encoding|ref|from_branch)$/i;
const TELLING_LENGTH = 4;

const isTelling = ([key, value]: [string, Json]) =>
  typeof value === 'string' && value.length >= TELLING_LENGTH && isIntact(value) && !SETTING.test(key);

/** The hash covers no secret, so it says nothing of a call that has only secrets, and omits no other text. */
function hasSameHash(a: CallRecord, b: CallRecord): boolean {
  const masked = a.masked ?? [];
  const allMasked =
    !a.omitted_hash && masked.length > 0 && Object.keys(a.args_summary).every((key) => masked.includes(key));
  return a.args_hash !== undefined && a.args_hash === b.args_hash && !allMasked;
}

/** Rivals spell a request differently, so it is enough that they share a value and contradict in none. */
export function isSameRequest(a: CallRecord, b: CallRecord): boolean {
  if (hasSameHash(a, b)) return true;
  const ours = Object.entries(a.args_summary);
  const theirs = b.args_summary;
  // Two texts of one length leave the same marker, so only the hash of what is left out can compare them.
  const omitTheSame = a.omitted_hash === b.omitted_hash;
  const contradicts = ([key, value]: [string, Json]) => {
    if (!Object.hasOwn(theirs, key)) return false;
    const text = stringifyExact(value);
    return text !== stringifyExact(theirs[key]) || (!omitTheSame && !isIntact(text));
  };
  return (
    !ours.some(contradicts) &&
    ours.filter(isTelling).some(([, value]) => Object.values(theirs).includes(value))
  );
}
