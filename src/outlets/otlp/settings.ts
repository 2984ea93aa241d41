// Reads the standard OTEL_* variables. A value that cannot be used gets a warning, and the default applies.
import { readFileSync } from 'node:fs';
import { validateHeaderName, validateHeaderValue } from 'node:http';
import { errorCode } from '../../base/errors.ts';
import { warn } from '../../base/warn.ts';

const DEFAULT_TIMEOUT_MS = 10_000;
const LONGEST_TIMEOUT_MS = 86_400_000;

export interface OtlpSettings {
  headers: Record<string, string>;
  /** For one batch, with its retries. */
  timeoutMs: number;
  gzip: boolean;
  tls: { ca?: Buffer; cert?: Buffer; key?: Buffer };
  /** The attributes that say where the spans come from. */
  resource: Record<string, string>;
}

const valueOfVariable = (variable: string) => process.env[variable]?.trim() || undefined;

/** The variable for traces wins over the one for all signals. */
function exporterSetting(suffix: string): { variable: string; value?: string } {
  const forTraces = `OTEL_EXPORTER_OTLP_TRACES_${suffix}`;
  const variable = valueOfVariable(forTraces) ? forTraces : `OTEL_EXPORTER_OTLP_${suffix}`;
  return { variable, value: valueOfVariable(variable) };
}

/** A list such as `a=1,b=x%20y`. No warning quotes it, since it may hold a token. */
function readPairs(variable: string, check = (_key: string, _value: string) => {}): Record<string, string> {
  const items = (valueOfVariable(variable) ?? '').split(',').filter((item) => item.trim());
  const pairs = items.flatMap((item, index) => {
    try {
      const at = item.indexOf('=');
      if (at < 1) throw new Error('no key');
      const [key = '', value = ''] = [item.slice(0, at), item.slice(at + 1)].map((part) =>
        decodeURIComponent(part.trim()),
      );
      check(key, value);
      return [[key, value]];
    } catch {
      warn(
        `Item ${index + 1} of ${variable} is left out. Write it as key=value, with the value percent-encoded.`,
      );
      return [];
    }
  });
  return Object.fromEntries(pairs);
}

function checkHeader(name: string, value: string): void {
  validateHeaderName(name);
  validateHeaderValue(name, value);
}

/** The setting's value, if it is one that `isUsable` accepts. */
function readChoice(
  suffix: string,
  isUsable: (value: string) => boolean,
  advice: string,
): string | undefined {
  const { variable, value } = exporterSetting(suffix);
  if (value === undefined || isUsable(value)) return value;
  warn(`${variable}=${value} is not used. ${advice}`);
  return undefined;
}

function readPem(suffix: string): Buffer | undefined {
  const { variable, value: file } = exporterSetting(suffix);
  try {
    return file === undefined ? undefined : readFileSync(file);
  } catch (error) {
    warn(`${variable} is not used: ${file} cannot be read (${errorCode(error)}).`);
    return undefined;
  }
}

export function readOtlpSettings(): OtlpSettings {
  readChoice(
    'PROTOCOL',
    (value) => value === 'http/json',
    "The spans are sent as http/json, which a collector's OTLP/HTTP port (usually 4318) also accepts.",
  );
  const timeout = readChoice('TIMEOUT', (value) => Number(value) > 0, 'Give a number of milliseconds.');
  const compression = readChoice(
    'COMPRESSION',
    (value) => ['gzip', 'none'].includes(value),
    'Give gzip or none.',
  );
  const attributes = readPairs('OTEL_RESOURCE_ATTRIBUTES');
  const service = valueOfVariable('OTEL_SERVICE_NAME') ?? attributes['service.name'] ?? 'mcp-attrib';
  return {
    headers: {
      ...readPairs('OTEL_EXPORTER_OTLP_HEADERS', checkHeader),
      ...readPairs('OTEL_EXPORTER_OTLP_TRACES_HEADERS', checkHeader),
    },
    timeoutMs: Math.min(Number(timeout ?? DEFAULT_TIMEOUT_MS), LONGEST_TIMEOUT_MS),
    gzip: compression === 'gzip',
    tls: { ca: readPem('CERTIFICATE'), cert: readPem('CLIENT_CERTIFICATE'), key: readPem('CLIENT_KEY') },
    resource: { ...attributes, 'service.name': service },
  };
}
