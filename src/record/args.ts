import type { CallRecord } from './call.ts';
import { cutArgs, cutText, USUAL_LIMITS } from './cut.ts';
import { isObject, type Json, type JsonObject } from './json.ts';
import { searchable } from './known-secrets.ts';
import { MASK, maskText } from './mask.ts';
import { followsSecretName, isSecretName } from './secret-names.ts';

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
const PLAIN_KEY = /^[A-Za-z_]{1,11}$/;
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
  /** The arguments with a text so long that only its head was masked and kept. */
  readonly cutKeys: string[] = [];
  private hidden = 0;
  private shortened = 0;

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
      const { hidden, shortened } = this;
      const shownKey = this.key(key);
      const isSecret = secret || isSecretName(key) || (labelledSecret && key.toLowerCase() === 'value');
      if (shownKey !== key) delete copy[key];
      copy[shownKey] = this.value(object[key] as Json, isSecret, depth + 1);
      if (depth === 0 && this.hidden > hidden) this.maskedKeys.push(shownKey);
      if (depth === 0 && this.shortened > shortened) this.cutKeys.push(shownKey);
    }
    this.canonical += '}';
    return copy;
  }

  private array(items: Json[], secret: boolean, depth: number): Json[] {
    this.canonical += '[';
    const copy = items.map((item, index) =>
      this.value(item, secret || followsSecretName(items, index), depth + 1),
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

  private key(key: string): string {
    // No secret looks like a short plain name, unless it is a known one.
    if (!PLAIN_KEY.test(key) || this.known.some((secret) => key.includes(secret))) return this.text(key);
    this.canonical += `${key.length}"${key}`;
    return key;
  }

  private text(text: string): string {
    const masked = maskHead(text, this.known, this.found);
    if (masked !== text && masked.includes(MASK)) this.hidden++;
    let whole = masked;
    if (text.length > MASKING_WINDOW) {
      this.shortened++;
      whole = maskText(text.slice(0, MASKING_WINDOW), this.known) + text.slice(MASKING_WINDOW);
    }
    this.canonical += `${whole.length}"${whole}`;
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

function typesOf(args: JsonObject): { summary: JsonObject; cut: string[] } {
  const types = Object.fromEntries(Object.entries(args).map(([key, value]) => [key, `[${typeOf(value)}]`]));
  const { summary } = cutArgs(types, USUAL_LIMITS);
  return { summary, cut: Object.keys(summary) };
}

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

  const { summary, cut } = privacy.args === 'keys' ? typesOf(masked) : cutArgs(masked, USUAL_LIMITS);
  const allCut = masking.cutKeys.length > 0 ? [...new Set([...cut, ...masking.cutKeys])] : cut;
  return {
    secrets,
    fields: {
      args_summary: summary,
      args_hash: privacy.hash(masking.canonical),
      masked: masking.maskedKeys.length > 0 ? masking.maskedKeys : undefined,
      cut: allCut.length > 0 ? allCut : undefined,
    },
  };
}
