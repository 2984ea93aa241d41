import { lightFormat } from 'date-fns/lightFormat';
import { count } from '../base/wording.ts';

export const localTime = (ts: string, pattern = 'yyyy-MM-dd HH:mm') => lightFormat(new Date(ts), pattern);

/** An unknown duration is shown as a dash, so that it is not taken for zero. */
function duration(ms: number | null | undefined): string {
  if (typeof ms !== 'number') return '-';
  if (ms >= 1000) return `${(ms / 1000).toFixed(ms < 100_000 ? 1 : 0)} s`;
  return `${ms < 10 ? Number(ms.toFixed(1)) : Math.round(ms)} ms`;
}

/** The star leads to `WAITS_NOTE`. */
export const timed = (ms: number | null, includesWaits: boolean) => duration(ms) + (includesWaits ? '*' : '');

export const roughly = (n: number) =>
  n >= 1e7 ? `${count(Math.round(n / 1e6))}M` : n >= 1e5 ? `${count(Math.round(n / 1e3))}k` : count(n);

/** A client's own timing includes any wait for approval, unless it gives that apart. Nobody answers within a second. */
export function durationInWords(
  ms: number,
  { origin, waited_ms }: { origin: string; waited_ms?: number },
): string {
  const mayHaveWaited = origin === 'transcript' && waited_ms === undefined && ms >= 1000;
  return `${duration(ms)}${mayHaveWaited ? ' (with any wait for approval)' : ''}`;
}
