const DATE_TIME =
  /^(\d{4})[-/](\d\d)[-/](\d\d)(?:[T ](\d\d?)(:\d\d(?::\d\d)?)(?:[.,](\d+))? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$/i;
const NAMED_MONTH = /\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec).*\b\d{4}\b/i;
const ISO = /^\d{4}-\d\d-\d\dT[\d:.]+Z$/;
const UNITS_IN_MS = [1000, 1, 1e-3, 1e-6];
const EARLIEST = Date.UTC(2000, 0);
const LATEST = Date.UTC(2200, 0);

const plausible = (ms: number) => (ms >= EARLIEST && ms < LATEST ? ms : undefined);

function fromText(text: string): number {
  const [, year, month, day, hour = '0', rest = ':00', fraction, zone = ''] =
    DATE_TIME.exec(text.trim()) ?? [];
  const offset = zone.length === 3 && zone.toUpperCase() !== 'UTC' ? `${zone}:00` : zone.replace(/utc/i, 'Z');
  const clock = `${hour.padStart(2, '0')}${rest}${fraction ? `.${fraction}` : ''}`;
  if (year) return Date.parse(`${year}-${month}-${day}T${clock}${offset}`);
  return text.length < 80 && NAMED_MONTH.test(text) ? Date.parse(text) : Number.NaN;
}

/**
 * Milliseconds since the epoch, from an epoch count in any usual unit, or from a date (local unless it has
 * a zone) that starts with its year or names its month. 01/02/2026 is no time: it could be either of two days.
 */
export function parseTime(value: unknown): number | undefined {
  if (typeof value === 'string' && !/^[\d.]+$/.test(value)) {
    return plausible(ISO.test(value) ? Date.parse(value) : fromText(value));
  }
  const count = typeof value === 'object' ? Number.NaN : Number(value);
  return UNITS_IN_MS.map((unit) => plausible(Math.round(count * unit))).find(Boolean);
}
