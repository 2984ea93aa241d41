// Decides what is kept of a call's arguments. Each value goes through the same four steps:
//
// 1. kind.ts tells what kind of value it is.
// 2. That kind's rules drop part of it: shell.ts, sql.ts, url.ts, prose.ts, or those for identifiers below.
// 3. mask.ts masks the known secrets, and those that patterns.ts finds, in what is left.
// 4. cut.ts shortens the result.

import { stringifyExact, tryParseExact } from '../../base/exact-json.ts';
import { asObject, asString, isObject, isSameJson, type Json, type JsonObject } from '../../base/json.ts';
import type { Tool } from '../catalog.ts';
import { cutArgs, cutText, isMarker, MORE, splitCut, USUAL_LIMITS } from './cut.ts';
import { kindOf, type Role, roleOf, roleOfItem, schemaOf, siblingsIn, type ValueKind } from './kind.ts';
import { lengthOnly, MASK, maskKnown, maskText, repeatUntilStable, withinWindow } from './mask.ts';
import { maskCardNumbers, summarizeProse } from './prose.ts';
import { summarizeShell, summarizeWords } from './shell.ts';
import { summarizeSql } from './sql.ts';
import { summarizeUrl, summarizeUrlsIn } from './url.ts';
import { isPlace, isPublicId, LOGIN, looksLikePassword } from './word-shapes.ts';

/** A path that has a query, or a webhook's URL without its scheme. */
const isPartialUrl = (text: string) => /\?[\w.-]{1,50}=|^[a-z\d.-]{1,100}\.[a-z]{2,6}\/.*hook/.test(text);

/** What it masks is added to `dropped`. */
function summarizeIdentifier(text: string, dropped: string[]): string {
  if (text.includes('://')) return summarizeUrlsIn(text, dropped);
  if (isPartialUrl(text)) return summarizeUrl(text, dropped);
  return text.replace(LOGIN, (_, user: string, password: string) => {
    dropped.push(password);
    return user + MASK;
  });
}

/** One word under a name that says nothing. It is an identifier unless it looks like a password. */
function summarizeLoneWord(word: string, dropped: string[]): string {
  const isKnownForm =
    isPlace(word) || isPublicId(word) || isPartialUrl(word) || /^(?:arn:|\d{4}-\d\d-)/.test(word);
  if (isKnownForm || !word.split(/[,:]/).some(looksLikePassword))
    return maskCardNumbers(summarizeIdentifier(word, dropped));
  dropped.push(word);
  return MASK;
}

const MAX_JSON_LENGTH = 16_384;

export interface SummarizedArgs {
  kept: JsonObject;
  /** The values, and parts of values, that are not kept. An error may echo them. */
  dropped: string[];
  /** The texts that are not kept whole. */
  omitted: string[];
}

/** A key stays whole, unless it is itself a token. */
export const maskKey = (key: string, known: readonly string[]) =>
  withinWindow(key, (part) => maskText(part, known));

class Summarizer {
  readonly dropped: string[] = [];
  readonly omitted: string[] = [];

  constructor(
    private readonly tool: string,
    private readonly known: readonly string[],
  ) {}

  object(object: JsonObject, outer: Role, schema: JsonObject, depth: number): JsonObject {
    const siblings = siblingsIn(object);
    const members = Object.entries(object).map(([name, value], index): [string, Json] => {
      if (name === MORE) return [name, isMarker(value) ? value : MASK];
      if (index >= USUAL_LIMITS.keys) return [name, this.skip(value)];
      const own = schemaOf(schema, name);
      const role = roleOf(name, object, { tool: this.tool, outer, siblings, schema: own });
      const program = /^arg/i.test(name) ? asString(object.command ?? object.cmd) : undefined;
      return [maskKey(name, this.known), this.value(value, role, own, depth + 1, program)];
    });
    return Object.fromEntries(members);
  }

  /** `program` is the one that a list of arguments is for. */
  private value(value: Json, role: Role, schema: JsonObject, depth: number, program?: string): Json {
    if (depth > USUAL_LIMITS.depth) return this.skip(value);
    if (isObject(value)) return this.object(value, role, schema, depth);
    if (Array.isArray(value)) return this.list(value, role, schemaOf(schema), depth, program);
    if (value === null || value === undefined || typeof value === 'boolean' || value === '') return value;
    if (isMarker(value)) return value;

    const text = String(value);
    if (role === 'secret' || this.known.includes(text)) {
      this.dropped.push(text);
      return MASK;
    }
    if (typeof value !== 'string' && role !== 'typed') return value;
    const kept = this.text(text, role, depth);
    if (kept !== text || text.length > USUAL_LIMITS.text) this.omitted.push(text);
    return kept;
  }

  /** A value past the limits on depth and size is only counted by the cut, so it is not summarized. */
  private skip(value: Json): Json {
    if (typeof value === 'string') this.dropped.push(value);
    return isMarker(value) ? value : MASK;
  }

  private list(items: Json[], role: Role, schema: JsonObject, depth: number, program?: string): Json[] {
    const head = items.slice(0, USUAL_LIMITS.items);
    const rest = items.slice(head.length).map((item) => this.skip(item));
    // A list of whole command lines has spaces in its first item, where a list of words has a program or a flag.
    const isWords = role === 'shell' && (program !== undefined || !/\s/.test(asString(head[0]) ?? ''));
    if (isWords) return [...this.words(head, program), ...rest];
    const kept = head.map((item, index) =>
      this.value(item, roleOfItem(items, index, role), schema, depth + 1),
    );
    return [...kept, ...rest];
  }

  private words(items: Json[], program: string | undefined): Json[] {
    const words = items.map((item) => (typeof item === 'object' ? MASK : String(item)));
    const before = program?.trim().split(/\s+/, 20) ?? [];
    const short = words.map((word) => (word.length > USUAL_LIMITS.text ? MASK : word));
    const kept = summarizeWords([...before, ...short], this.dropped).slice(before.length);
    return kept.map((word, index) => {
      const masked = maskText(word, this.known);
      if (masked === words[index] && typeof items[index] !== 'object') return items[index] as Json;
      this.omitted.push(words[index] as string);
      return masked;
    });
  }

  private text(text: string, role: Role, depth: number): string {
    const { head, missing } = splitCut(text);
    const kind = kindOf(head, role);
    if (kind === 'length' || kind === 'json') {
      const json = kind === 'json' && missing === 0 ? this.json(text, depth) : undefined;
      if (json === undefined) this.dropped.push(text);
      return json ?? lengthOnly(text);
    }
    const kept = withinWindow(head, (part) =>
      maskText(this.applyRules(kind, maskKnown(part, this.known)), this.known),
    );
    const staysWhole = ['url', 'identifier', 'word'].includes(kind) && kept.length <= USUAL_LIMITS.identifier;
    return staysWhole && missing === 0 ? kept : cutText(kept, USUAL_LIMITS.text, missing);
  }

  private applyRules(kind: Exclude<ValueKind, 'length' | 'json'>, text: string): string {
    const summarize = {
      shell: summarizeShell,
      sql: summarizeSql,
      url: summarizeUrl,
      identifier: summarizeIdentifier,
      word: summarizeLoneWord,
      prose: (prose: string) => summarizeProse(prose),
    }[kind];
    return summarize(text, this.dropped);
  }

  /** JSON in a string is summarized like any data, and stays a string. Undefined if it is not JSON, or long. */
  private json(text: string, depth: number): string | undefined {
    const parsed = text.length > MAX_JSON_LENGTH ? undefined : tryParseExact(text);
    if (parsed === undefined) return undefined;
    const kept = stringifyExact(this.value(parsed, 'guarded', {}, depth + 1));
    return kept.length > USUAL_LIMITS.text ? undefined : kept;
  }
}

/** `known` are values to mask wherever they turn up. */
export function summarize(args: JsonObject, tool: Tool, known: readonly string[]): SummarizedArgs {
  const pass = (summarizer: Summarizer, given: JsonObject) =>
    cutArgs(summarizer.object(given, 'unknown', asObject(tool.inputSchema), 0), USUAL_LIMITS).summary;
  const first = new Summarizer(tool.name, known);
  const once = pass(first, args);
  const kept = isSameJson(once, args)
    ? once
    : repeatUntilStable(once, (given) => pass(new Summarizer(tool.name, known), given));
  return { kept, dropped: first.dropped, omitted: first.omitted };
}
