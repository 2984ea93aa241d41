const DATE_TIME =
  /^(\d{4})[-/](\d\d)[-/](\d\d)(?:[T ](\d\d?)(:\d\d(?::\d\d)?)(?:[.,](\d+))? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$/i;
const EARLIEST = Date.UTC(2000, 0);
const LATEST = Date.UTC(2200, 0);

const plausible = (ms: number) => ms >= EARLIEST && ms < LATEST;

function fromText(text: string): number {
  const [, year, month, day, hour = '0', rest = ':00', fraction, zone = ''] =
    DATE_TIME.exec(text.trim()) ?? [];
  const offset = zone.length === 3 && zone.toUpperCase() !== 'UTC' ? `${zone}:00` : zone.replace(/utc/i, 'Z');
  const clock = `${hour.padStart(2, '0')}${rest}${fraction ? `.${fraction}` : ''}`;
  return year ? Date.parse(`${year}-${month}-${day}T${clock}${offset}`) : Number.NaN;
}

/**
 * Milliseconds since the epoch, from a year-first date and time (local unless it has a zone) or from an
 * epoch count in any usual unit. Anything else is no time: 01/02/2026 could be either of two days.
 */
export function timeOf(value: unknown): number | undefined {
  const isCount = typeof value === 'string' ? /^[\d.]+$/.test(value) : typeof value !== 'object';
  const readings = isCount
    ? [1000, 1, 1e-3, 1e-6].map((unit) => Math.round(Number(value) * unit))
    : [typeof value === 'string' ? fromText(value) : Number.NaN];
  return readings.find(plausible);
}
