// Applies today's rules to a call that is already stored.

import { stringifyExact } from '../../base/exact-json.ts';
import { asArray, asObject, asString } from '../../base/json.ts';
import { describeArgs, type Privacy } from '../args.ts';
import type { CallRecord } from '../call.ts';
import type { Tool } from '../catalog.ts';
import { MORE } from './cut.ts';
import { summarizeError } from './error-head.ts';
import { isIntact, isOnlyAType, maskKnown, maskText } from './mask.ts';

/** A line written by hand may hold anything in these fields. */
function union(
  stored: unknown,
  added: string[] = [],
  isThere: (name: string) => boolean,
): string[] | undefined {
  const names = [
    ...new Set([...asArray(stored).filter((name) => typeof name === 'string'), ...added]),
  ].filter(isThere);
  return names.length > 0 ? names : undefined;
}

/** Returns the very same record when there is nothing to remove. Its id and the hashes that it has never change. */
export function scrubRecord(record: CallRecord, privacy: Privacy, tool?: Tool): CallRecord {
  const { args_summary, error_head, mismatch, resources, created } = record;
  const hasOnlyTypes = Object.entries(args_summary).every(
    ([key, value]) => key === MORE || isOnlyAType(asString(value) ?? ''),
  );
  const { fields, secrets, dropped } = describeArgs(
    args_summary,
    privacy,
    tool ?? { name: record.tool_name },
  );
  const changed = !hasOnlyTypes && stringifyExact(fields.args_summary) !== stringifyExact(args_summary);
  const scrubbed = { ...record };

  if (changed) {
    // A key that held a secret has a new name, and its old one must not live on in these lists.
    const isThere = (name: string) => name === MORE || Object.hasOwn(fields.args_summary, name);
    scrubbed.args_summary = fields.args_summary;
    scrubbed.masked = union(record.masked, fields.masked, isThere);
    scrubbed.cut = union(record.cut, fields.cut, isThere);
    scrubbed.omitted_hash ??= fields.omitted_hash;
    // SQL that was cut may have gone on to write.
    if (fields.writes || !record.cut) scrubbed.writes ??= fields.writes;
  }

  const isSafe = (text: unknown) =>
    privacy.args === 'summary' && typeof text === 'string' && maskText(text, secrets) === text;
  if (typeof error_head === 'string') {
    // The guard's reason for stopping a call is our own sentence, with no argument in it.
    if (record.outcome === 'blocked') scrubbed.error_head = maskKnown(error_head, secrets);
    else
      scrubbed.error_head =
        privacy.args === 'keys' ? undefined : summarizeError(error_head, secrets, changed ? dropped : []);
  }
  const { key, asked, got } = asObject(mismatch);
  const stillAsked = stringifyExact(scrubbed.args_summary[asString(key) ?? ''] ?? '');
  if (mismatch && !(isSafe(got) && isSafe(asked) && (!changed || isIntact(stillAsked))))
    scrubbed.mismatch = undefined;
  if (resources && !asArray(resources).every(isSafe)) scrubbed.resources = undefined;
  if (created && !isSafe(created)) scrubbed.created = undefined;
  if (privacy.args === 'keys') Object.assign(scrubbed, { omitted_hash: undefined, account: undefined });
  return stringifyExact(scrubbed) === stringifyExact(record) ? record : scrubbed;
}
