// Puts a conversation's requests and calls in order, and splits a long one into parts that a model can read.
import { distinct } from '../../base/collections.ts';
import { stringifyExact } from '../../base/exact-json.ts';
import type { CallRecord } from '../../model/call.ts';
import type { UserRequest } from '../../model/judgement.ts';
import { cutArgs, cutText, type Limits } from '../../model/privacy/cut.ts';

const PART_LENGTH = 24_000;
const MAX_ASKED = 40;
const RECAP_LENGTH = 6000;
const RECAP_REQUEST_LENGTH = 600;
const STEPS_BEFORE = 10;
const STEPS_AFTER = 5;
const REQUESTS_AFTER = 3;
const BRIEF: Limits = { text: 80, identifier: 160, items: 3, keys: 8, depth: 3 };

export interface CallStep {
  record: CallRecord;
  ts: string;
  rivals: string[];
  collides_with: string[];
  /** Whether the model is asked about this call. Any other is there as context, and has no id. */
  isAsked: boolean;
}

export type Step = CallStep | { user: string | null } | { left_out: number };

export const isCall = (step: Step): step is CallStep => 'record' in step;
export const isAsked = (step: Step): step is CallStep => isCall(step) && step.isAsked;
export const requestIn = (step: Step) => ('user' in step && step.user) || '';

/** The servers between which these calls were contested. */
export const serversIn = (calls: CallStep[]) =>
  distinct(
    calls.flatMap(({ record, rivals }) => (rivals.length > 0 ? [record.server_name, ...rivals] : [])),
  ).sort();

/** `request` is the observation that points to the request behind a call. A request that is gone is shown as null. */
export function toTimeline(
  calls: (CallStep & { request?: CallRecord })[],
  readRequests: (call: CallRecord) => UserRequest[],
): Step[] {
  const steps: Step[] = [];
  const seen = new Set<string>();
  /** For each transcript, the requests that follow the latest one shown. */
  const unshown = new Map<string, UserRequest[]>();
  for (const { request, ...call } of calls) {
    const pointer = request?.prompt;
    if (pointer && !seen.has(`${pointer.at} ${pointer.file}`)) {
      const find = (requests: UserRequest[]) => requests.findIndex(({ at }) => at === String(pointer.at));
      const waiting = unshown.get(pointer.file) ?? [];
      const requests = find(waiting) >= 0 ? waiting : readRequests(request);
      const due = requests
        .splice(0, find(requests) + 1)
        .filter(({ at }) => !seen.has(`${at} ${pointer.file}`));
      for (const { at, text } of due) {
        seen.add(`${at} ${pointer.file}`);
        steps.push({ user: text });
      }
      if (due.length === 0) steps.push({ user: null });
      else unshown.set(pointer.file, requests);
      seen.add(`${pointer.at} ${pointer.file}`);
    }
    steps.push(call);
  }
  // What the user says after the last call may be a complaint about it.
  const following = [...unshown.values()].flatMap((requests) => requests.slice(0, REQUESTS_AFTER));
  return steps.concat(following.map(({ text }) => ({ user: text })));
}

/** A step as the model sees it. No verdict of ours is in it, so that the model's opinion is its own. */
export function describeStep(step: Step): object {
  if (!isCall(step)) return step;
  const { record, rivals, collides_with } = step;
  const unlessEmpty = (names: string[]) => (names.length > 0 ? names : undefined);
  return {
    id: step.isAsked ? record.id : undefined,
    server: record.server_name,
    tool: record.tool_name,
    args: rivals.length > 0 ? record.args_summary : cutArgs(record.args_summary, BRIEF).summary,
    outcome: record.outcome,
    result_bytes: record.result_bytes,
    error: record.error_head,
    created: record.created,
    server_missing: record.unknown_server,
    rivals: unlessEmpty(rivals),
    same_name_on: unlessEmpty(collides_with),
  };
}

/** Of the requests before a part, those most likely to hold an instruction that still stands. */
function recap(earlier: Step[], namesAServer: (request: string) => boolean): Map<Step, Step> {
  const newestFirst = earlier.filter(requestIn).reverse();
  const naming = newestFirst.filter((step) => namesAServer(requestIn(step)));
  const kept = new Map<Step, Step>();
  let length = 0;
  for (const step of new Set([
    ...newestFirst.slice(0, 1),
    ...newestFirst.slice(-1),
    ...naming,
    ...newestFirst,
  ])) {
    // The latest request may be the one that the part's first calls answer, so it stays whole.
    const user = kept.size === 0 ? requestIn(step) : cutText(requestIn(step), RECAP_REQUEST_LENGTH);
    length += user.length;
    if (length > RECAP_LENGTH) break;
    kept.set(step, { user });
  }
  return kept;
}

const asContext = (step: Step): Step => (isCall(step) ? { ...step, isAsked: false } : step);

/** The steps before a part, with a count in place of those that are left out. */
function leadUp(before: Step[], namesAServer: (request: string) => boolean): Step[] {
  const distant = before.slice(0, -STEPS_BEFORE);
  const kept = recap(distant, namesAServer);
  const steps: Step[] = [];
  for (const step of distant) {
    const last = steps.at(-1);
    if (!kept.has(step) && last && 'left_out' in last) last.left_out++;
    else steps.push(kept.get(step) ?? { left_out: 1 });
  }
  return [...steps, ...before.slice(-STEPS_BEFORE).map(asContext)];
}

/** Each call that is asked about is asked in exactly one part. A short conversation is one part, whole. */
export function splitTimeline(steps: Step[], namesAServer: (request: string) => boolean): Step[][] {
  const ranges = [{ start: 0, end: 0, length: 0, asked: 0 }];
  for (const [at, step] of steps.entries()) {
    let range = ranges.at(-1) as (typeof ranges)[number];
    if (range.length > PART_LENGTH || range.asked === MAX_ASKED) {
      range = { start: at, end: at, length: 0, asked: 0 };
      ranges.push(range);
    }
    range.end++;
    range.length += stringifyExact(describeStep(step)).length;
    range.asked += Number(isAsked(step));
  }
  return ranges
    .filter(({ asked }) => asked > 0)
    .map(({ start, end }) => [
      ...leadUp(steps.slice(0, start), namesAServer),
      ...steps.slice(start, end),
      ...steps.slice(end, end + STEPS_AFTER).map(asContext),
    ]);
}
