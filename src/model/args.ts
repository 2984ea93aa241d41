// All that is stored of a call's arguments, whichever source saw the call. docs/privacy.md has the rules.
import { stringifyExact } from '../base/exact-json.ts';
import { isObject, isSameJson, type Json, type JsonObject } from '../base/json.ts';
import type { CallRecord } from './call.ts';
import type { Tool } from './catalog.ts';
import { cutArgs, cutText, isMarker, MORE, USUAL_LIMITS, wasCut } from './privacy/cut.ts';
import { toHashInput } from './privacy/hash-input.ts';
import { searchable } from './privacy/known-secrets.ts';
import { isOnlyAType, MASK, MASKING_WINDOW, maskKnown, maskText } from './privacy/mask.ts';
import { summarizeSql } from './privacy/sql.ts';
import { maskKey, summarize } from './privacy/summary.ts';
import { findResources } from './resources.ts';
import { argumentsWrite, sqlIn } from './writes.ts';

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
  tool: Tool;
  fields: Pick<
    CallRecord,
    'args_summary' | 'args_hash' | 'omitted_hash' | 'masked' | 'cut' | 'writes' | 'resources'
  >;
  /** The server's secrets and this call's, which an error may echo. Never stored. */
  secrets: readonly string[];
  /** All else that the summary leaves out. Never stored. */
  dropped: string[];
}

const MAX_OWN_SECRETS = 50;
// Other calls wait while SQL is searched for tables, so only the start of a huge statement is read.
const MAX_SQL_LENGTH = 100_000;
// A longer list would crowd the summary off the log line. It is left out, and readers then use the summary.
const MAX_RESOURCES_LENGTH = 600;

const unlessEmpty = (list: string[]) => (list.length > 0 ? list : undefined);

function typeOf(value: Json): string {
  if (typeof value === 'string' && isOnlyAType(value)) return value;
  const type = value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
  return `[${type === 'bigint' ? 'number' : type}]`;
}

function typesOf(args: JsonObject, secrets: readonly string[]): JsonObject {
  const types = Object.entries(args).map(([key, value]) => [
    maskKey(key, secrets),
    key === MORE && isMarker(value) ? value : typeOf(value),
  ]);
  return cutArgs(Object.fromEntries(types), USUAL_LIMITS).summary;
}

/** The names of the arguments that the summary does not hold as they were sent. */
function alteredIn(summary: JsonObject, args: JsonObject, maskedInHash: string[]) {
  const masked: string[] = [];
  const cut: string[] = [];
  for (const [key, value] of Object.entries(summary)) {
    if (Object.hasOwn(args, key) && isSameJson(value, args[key])) continue;
    const text = stringifyExact([key, value]);
    const isMasked = text.includes(MASK) || maskedInHash.includes(key);
    if (isMasked) masked.push(key);
    if (wasCut(text) || !isMasked) cut.push(Object.hasOwn(args, key) || isMasked ? key : MORE);
  }
  return { masked: unlessEmpty(masked), cut: unlessEmpty([...new Set(cut)]) };
}

function resourcesNamed(summary: JsonObject, args: JsonObject, secrets: readonly string[]) {
  const sql = maskKnown(summarizeSql(cutText(sqlIn(args) ?? '', MAX_SQL_LENGTH)), secrets);
  const resources = findResources(summary, sql).filter((resource) => maskText(resource) === resource);
  return resources.join().length <= MAX_RESOURCES_LENGTH ? unlessEmpty(resources) : undefined;
}

/** Without the `tool`, a value's kind is told from the arguments alone. */
export function describeArgs(
  raw: Json | undefined,
  privacy: Privacy,
  tool: Tool = { name: '' },
): DescribedArgs {
  const args = isObject(raw) ? raw : raw === undefined || raw === null ? {} : { value: raw };
  let { secrets } = privacy;
  let hashInput = toHashInput(args, secrets);
  if (hashInput.found.length > 0) {
    // A secret that was recognised in one argument may be repeated in another, with nothing to mark it there.
    const own = hashInput.found
      .slice(0, MAX_OWN_SECRETS)
      .map((secret) => secret.slice(0, MASKING_WINDOW / 2));
    secrets = [...secrets, ...searchable(own)];
    hashInput = toHashInput(args, secrets);
  }

  const { kept, dropped, omitted } = summarize(args, tool, secrets);
  const keepsValues = privacy.args === 'summary';
  const summary = keepsValues ? kept : typesOf(args, secrets);
  const omittedText = () => maskKnown(JSON.stringify(omitted.sort()), secrets);
  const { masked, cut } = alteredIn(summary, args, hashInput.masked);
  const fields = {
    args_summary: summary,
    args_hash: privacy.hash(hashInput.text),
    omitted_hash: keepsValues && omitted.length > 0 ? privacy.hash(omittedText()) : undefined,
    masked,
    cut: keepsValues ? cut : unlessEmpty(Object.keys(summary)),
    writes: argumentsWrite(tool.name, args),
    resources: keepsValues ? resourcesNamed(summary, args, secrets) : undefined,
  };
  return { tool, fields, secrets, dropped };
}
