// Serializes a call's full arguments for `args_hash`, without the secrets that names and patterns find.
// The form must not depend on the tool or its schema, and must not change: calls from different sources,
// and from different versions, are joined by this hash.
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { MASK, MASKING_WINDOW, maskText } from './mask.ts';
import { followsSecretName, isSecretArgument, isSecretName } from './secret-names.ts';

const MAX_DEPTH = 64;
// Inside `credentials` these are masked with the rest. They are not reported as found, or a user name such as
// "admin" would be masked in every other argument too.
const HARMLESS_NAME =
  /^(?:user(?:_?name)?|login|email|name|host(?:name)?|port|database|region|type|scheme)$/i;

export interface HashInput {
  text: string;
  /** The secrets that it left out. */
  found: string[];
  /** The arguments that held one. */
  masked: string[];
}

class Serializer implements HashInput {
  text = '';
  readonly found: string[] = [];
  readonly masked: string[] = [];
  private hidden = 0;

  constructor(private readonly known: readonly string[]) {}

  object(object: JsonObject, secret: boolean, depth: number): void {
    // As in `{ "name": "API_KEY", "value": "…" }`.
    const label = object.name ?? object.key ?? object.Name ?? object.Key;
    const isLabelledSecret = typeof label === 'string' && isSecretName(label);
    this.text += '{';
    for (const key of Object.keys(object).sort()) {
      const value = object[key] as Json;
      const [hidden, found] = [this.hidden, this.found.length];
      const shownKey = this.string(key);
      const isSecret = secret || isSecretArgument(key, value) || (isLabelledSecret && /^[Vv]alue$/.test(key));
      this.value(value, isSecret, depth + 1);
      if (secret && HARMLESS_NAME.test(key)) this.found.length = found;
      if (depth === 0 && this.hidden > hidden) this.masked.push(shownKey);
    }
    this.text += '}';
  }

  private value(value: Json, secret: boolean, depth: number): void {
    if (depth > MAX_DEPTH) return;
    if (Array.isArray(value)) {
      this.text += '[';
      for (const [index, item] of value.entries())
        this.value(item, secret || followsSecretName(value, index), depth + 1);
      this.text += ']';
    } else if (isObject(value)) this.object(value, secret, depth);
    else if (value === null || value === undefined || typeof value === 'boolean' || value === '') {
      this.text += `${value},`;
    } else if (secret || (typeof value !== 'string' && this.known.includes(String(value)))) {
      this.found.push(String(value));
      this.hidden++;
      this.text += MASK;
    } else if (typeof value === 'string') this.string(value);
    else this.text += `${value},`;
  }

  private string(text: string): string {
    const head = text.slice(0, MASKING_WINDOW);
    const masked = maskText(head, this.known, this.found);
    if (masked !== head) this.hidden++;
    const whole = masked + text.slice(MASKING_WINDOW);
    this.text += `${whole.length}"${whole}`;
    return masked;
  }
}

/** `known` are values to leave out wherever they turn up. */
export function toHashInput(args: JsonObject, known: readonly string[]): HashInput {
  const serializer = new Serializer(known);
  serializer.object(args, false, 0);
  return serializer;
}
