// The index holds every time in one format, so that times compare as text.

const CANONICAL =
  /^\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}Z$/;
const ISO_LIKE = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/;

export const MINUTE_MS = 60_000;
export const HOUR_MS = 3_600_000;
export const DAY_MS = 86_400_000;

/** Sort before and after every time. */
export const MIN_TIME = '';
export const MAX_TIME = '9';

/** For `sort`. */
export const compareTimes = (a: string, b: string) => Number(a > b) - Number(a < b);
export const earlierOf = (a: string, b: string) => (compareTimes(a, b) < 0 ? a : b);
export const laterOf = (a: string, b: string) => (compareTimes(a, b) > 0 ? a : b);

export function canonicalTime(ts: unknown): string | undefined {
  if (typeof ts !== 'string') return undefined;
  if (CANONICAL.test(ts)) return ts;
  return ISO_LIKE.test(ts) && !Number.isNaN(Date.parse(ts)) ? new Date(ts).toISOString() : undefined;
}

export const shifted = (ts: string, ms: number) =>
  ts === MIN_TIME ? ts : new Date(Date.parse(ts) + ms).toISOString();

/** Sorts after `ts` and before any later time, which turns an inclusive end into an exclusive one. */
export const justAfter = (ts: string) => `${ts}+`;
