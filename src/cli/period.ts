import { addDays } from 'date-fns/addDays';
import { parseISO } from 'date-fns/parseISO';
import { startOfDay } from 'date-fns/startOfDay';
import { UserError } from '../base/errors.ts';

const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const DATE = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ](\d\d:\d\d.*))?$/;

function parse(text: string, isEnd: boolean, now: Date): Date | undefined {
  const endOrStart = (day: Date) => (isEnd ? addDays(day, 1) : day);
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?([smhdw])$/.exec(text) ?? [];
  if (amount) return new Date(now.getTime() - Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS]);
  if (text === 'now') return now;
  if (text === 'today' || text === 'yesterday')
    return endOrStart(addDays(startOfDay(now), text === 'today' ? 0 : -1));
  const [, year, month = '', day = '', time] = DATE.exec(text) ?? [];
  if (!year || (time && !/^[\d:.]+(?:Z|[+-]\d\d(?::?\d\d)?)?$/.test(time))) return undefined;
  const date = `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`;
  return time ? parseISO(`${date}T${time}`) : endOrStart(parseISO(date));
}

/** A time as users give it, in local time unless it has a zone. As the end of a period, a date includes its day. */
export function parseTime(text: string, flag: string, isEnd = false, now = new Date()): string {
  const time = parse(text.trim(), isEnd, now);
  const year = time?.getUTCFullYear() ?? Number.NaN;
  if (time && year >= 0 && year <= 9999) return time.toISOString();
  const cause = /^\d\d?[-/.]\d\d?[-/.]\d+$/.test(text) ? 'could be day or month first' : 'is not a time';
  throw new UserError(
    `${flag} ${text} ${cause}. Use 90m, 24h, 7d, 2w, today, 2026-12-31 or 2026-12-31T09:00.`,
  );
}
