import type { CallRecord } from './call.ts';
import { cutArgs, cutText, USUAL_LIMITS, wasCut } from './cut.ts';
import { isObject, type Json, type JsonObject } from './json.ts';
import { searchable } from './known-secrets.ts';
import { MASK, maskText } from './mask.ts';
import { isSecretName } from './secret-names.ts';

/** What turns a raw call into something that may be stored. */
export interface Privacy {
  /** Keyed with the store's own key. */
  hash: (text: string) => string;
  /** The server's own secrets, from `knownSecrets`. */
  secrets: readonly string[];
  /** `keys` keeps no values. */
  args: 'summary' | 'keys';
}

export interface DescribedArgs {
  fields: Pick<CallRecord, 'args_summary' | 'args_hash' | 'masked' | 'cut'>;
  /** The server's secrets and this call's, which an error may echo. Never stored. */
  secrets: readonly string[];
}

// Only a text's head is ever shown. Masking looks far enough past it to see the whole of any secret.
const MASKING_WINDOW = 16_384;
const MAX_DEPTH = 64;
const MAX_OWN_SECRETS = 50;

/** The masked head of a text of any length. */
export function maskHead(text: string, known: readonly string[], found?: string[]): string {
  if (text.length <= MASKING_WINDOW) return maskText(text, known, found);
  const masked = maskText(text.slice(0, MASKING_WINDOW), known, found);
  // The window's edge may split a secret, so nothing near it is shown.
  const shown = masked.slice(0, Math.max(0, masked.length - MASKING_WINDOW / 2));
  return cutText(shown, USUAL_LIMITS.text, text.length - shown.length);
}

/** One walk that masks a call's arguments and spells them in a canonical form for hashing. */
class Masking {
  canonical = '';
  readonly found: string[] = [];
  readonly maskedKeys: string[] = [];
  private hidden = 0;

  constructor(private readonly known: readonly string[]) {}

  object(object: JsonObject, secret: boolean, depth: number): JsonObject {
    // As in `{ "name": "API_KEY", "value": "…" }`.
    const label =
      'value' in object || 'Value' in object
        ? (object.name ?? object.key ?? object.Name ?? object.Key)
        : null;
    const labelledSecret = typeof label === 'string' && isSecretName(label);
    const copy = { ...object };
    this.canonical += '{';
    for (const key of Object.keys(object).sort()) {
      const before = this.hidden;
      const shownKey = this.text(key);
      const isSecret = secret || isSecretName(key) || (labelledSecret && key.toLowerCase() === 'value');
      if (shownKey !== key) delete copy[key];
      copy[shownKey] = this.value(object[key] as Json, isSecret, depth + 1);
      if (depth === 0 && this.hidden > before) this.maskedKeys.push(shownKey);
    }
    this.canonical += '}';
    return copy;
  }

  private array(items: Json[], secret: boolean, depth: number): Json[] {
    // As in `["--password", "…"]` and `["Authorization", "…"]`.
    const namesSecret = (item: Json | undefined) =>
      typeof item === 'string' &&
      (items.length === 2 ? /^[\w-]+$/ : /^--[\w-]+$/).test(item) &&
      isSecretName(item);
    this.canonical += '[';
    const copy = items.map((item, index) =>
      this.value(item, secret || namesSecret(items[index - 1]), depth + 1),
    );
    this.canonical += ']';
    return copy;
  }

  private value(value: Json, secret: boolean, depth: number): Json {
    if (depth > MAX_DEPTH) return null;
    if (Array.isArray(value)) return this.array(value, secret, depth);
    if (isObject(value)) return this.object(value, secret, depth);
    if (value === null || value === undefined || typeof value === 'boolean' || value === '') {
      this.canonical += `${value},`;
      return value;
    }
    const text = String(value);
    if (secret || (typeof value !== 'string' && this.known.includes(text))) {
      this.found.push(text);
      this.hidden++;
      this.canonical += MASK;
      return MASK;
    }
    if (typeof value === 'string') return this.text(value);
    this.canonical += `${text},`;
    return value;
  }

  private text(text: string): string {
    const masked = maskHead(text, this.known, this.found);
    if (masked !== text && masked.includes(MASK)) this.hidden++;
    const whole = text.length > MASKING_WINDOW ? maskText(text.slice(0, MASKING_WINDOW), this.known) : masked;
    this.canonical += `${whole.length}"${whole}${text.slice(MASKING_WINDOW)}`;
    return masked;
  }
}

const typeOf = (value: Json) =>
  value === null
    ? 'null'
    : Array.isArray(value)
      ? 'array'
      : typeof value === 'bigint'
        ? 'number'
        : typeof value;

/** Masks, hashes and cuts a call's arguments, in that order. */
export function describeArgs(raw: Json | undefined, privacy: Privacy): DescribedArgs {
  const args = isObject(raw) ? raw : raw === undefined || raw === null ? {} : { value: raw };
  let { secrets } = privacy;
  let masking = new Masking(secrets);
  let masked = masking.object(args, false, 0);
  if (masking.found.length > 0) {
    // A secret that one argument gave away may stand unmarked in another.
    const own = masking.found.slice(0, MAX_OWN_SECRETS).map((secret) => secret.slice(0, MASKING_WINDOW / 2));
    secrets = [...secrets, ...searchable(own)];
    masking = new Masking(secrets);
    masked = masking.object(args, false, 0);
  }

  const keysOnly = privacy.args === 'keys';
  const types = () =>
    Object.fromEntries(Object.entries(masked).map(([key, value]) => [key, `[${typeOf(value)}]`]));
  const { summary, cut } = cutArgs(keysOnly ? types() : masked, USUAL_LIMITS);
  const lost = (key: string) => keysOnly || holdsCutText(summary[key]);
  const allCut = new Set([...cut, ...Object.keys(summary).filter(lost)]);
  return {
    secrets,
    fields: {
      args_summary: summary,
      args_hash: privacy.hash(masking.canonical),
      masked: masking.maskedKeys.length > 0 ? masking.maskedKeys : undefined,
      cut: allCut.size > 0 ? [...allCut] : undefined,
    },
  };
}

const holdsCutText = (value: Json | undefined): boolean =>
  typeof value === 'string'
    ? wasCut(value)
    : typeof value === 'object' && value !== null && Object.values(value).some(holdsCutText);
