import type { CallRecord } from '../../record/call.ts';
import { stringifyExact } from '../../record/exact-json.ts';
import { isIntact } from '../../record/intact.ts';
import { asArray, type Json } from '../../record/json.ts';

// Words such as "open" and "main" turn up in requests that have nothing to do with each other.
const SETTING = /^(?:state|status|sort|order|direction|type|format|mode|encoding|ref|from_branch)$/i;
const TELLING_LENGTH = 4;

const isTelling = ([key, value]: [string, Json]) =>
  typeof value === 'string' && value.length >= TELLING_LENGTH && isIntact(value) && !SETTING.test(key);

/** The hash is taken after masking, so it says nothing of a call in which every argument was masked. */
function hasSameHash(a: CallRecord, b: CallRecord): boolean {
  const masked = asArray(a.masked);
  const allMasked = masked.length > 0 && Object.keys(a.args_summary).every((key) => masked.includes(key));
  return a.args_hash !== undefined && a.args_hash === b.args_hash && !allMasked;
}

/** Rivals spell a request differently, so it is enough that they share a value and contradict in none. */
export function isSameRequest(a: CallRecord, b: CallRecord): boolean {
  if (hasSameHash(a, b)) return true;
  const ours = Object.entries(a.args_summary);
  const theirs = b.args_summary;
  const contradicts = ([key, value]: [string, Json]) =>
    Object.hasOwn(theirs, key) && stringifyExact(theirs[key]) !== stringifyExact(value);
  return (
    !ours.some(contradicts) &&
    ours.filter(isTelling).some(([, value]) => Object.values(theirs).includes(value))
  );
}
