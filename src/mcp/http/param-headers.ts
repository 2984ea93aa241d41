// Since 2026-07-28 a request repeats parts of its body in headers, for gateways to route by. A client on
// stdio sends no headers, so they are worked out here.

import { asArray, asObject, asString, isObject, type Json, type JsonObject } from '../../base/json.ts';
import { children, member, valueAt } from '../../base/json-spans.ts';
import { toolsIn } from '../../model/catalog.ts';
import { META, messagesIn } from '../messages.ts';
import { asLine } from '../net/bodies.ts';
import type { Headers } from '../net/target.ts';
import { HEADER_NAME } from '../net/target.ts';

const ANNOTATION = 'x-mcp-header';
const ALLOWED_TYPES: unknown[] = ['string', 'integer', 'boolean'];
/** JSON Schema keywords whose value is a schema, or a list of them. */
const HOLD_SCHEMAS = `items prefixItems contains additionalProperties unevaluatedProperties unevaluatedItems
  propertyNames oneOf anyOf allOf not if then else`.split(/\s+/);
/** Keywords whose value maps names to schemas. */
const MAP_TO_SCHEMAS = ['properties', 'patternProperties', 'dependentSchemas', '$defs', 'definitions'];

/** Says which rule of the 2026-07-28 revision a schema's annotations break, if any. */
export function findAnnotationFault(inputSchema: Json | undefined): string | undefined {
  const headers = new Set<string>();
  // `direct` says that only `properties` lead to the schema. A queue copes with any depth, as recursion does not.
  const queue = [{ schema: inputSchema, direct: true }];
  for (const { schema, direct } of queue) {
    if (!isObject(schema)) continue;
    const header = schema[ANNOTATION];
    if (header !== undefined) {
      if (!direct || schema === inputSchema) return 'it is not on a plain property';
      if (typeof header !== 'string' || !HEADER_NAME.test(header)) return 'it is no valid header name';
      if (!ALLOWED_TYPES.includes(schema.type)) return 'its argument is no string, integer or boolean';
      if (headers.has(header.toLowerCase())) return 'two arguments share a header';
      headers.add(header.toLowerCase());
    }
    for (const keyword of MAP_TO_SCHEMAS) {
      for (const inner of Object.values(asObject(schema[keyword])))
        queue.push({ schema: inner, direct: direct && keyword === 'properties' });
    }
    for (const inner of HOLD_SCHEMAS.flatMap((keyword) => schema[keyword] ?? []))
      queue.push({ schema: inner, direct: false });
  }
  return undefined;
}

const NAMED_BY: [method: RegExp, param: string][] = [
  [/^(?:tools\/call|prompts\/get|events\/(?:poll|stream|subscribe|unsubscribe))$/, 'name'],
  [/^resources\/read$/, 'uri'],
  [/^tasks\/(?:get|update|cancel)$/, 'taskId'],
];
const NEEDS_ENCODING = /^$|^\s|\s$|[^\t\x20-\x7e]|^=\?base64\?.*\?=$/;

const encoded = (value: string) =>
  NEEDS_ENCODING.test(value) ? `=?base64?${Buffer.from(value).toString('base64')}?=` : value;

/** The revision that a stateless request claims. Undefined for a request of a session. */
export const statelessVersion = (params: JsonObject) =>
  asString(asObject(params._meta)[`${META}protocolVersion`]);

function paramHeaders(schema: Json | undefined, value: Json | undefined): [string, string][] {
  const { properties, [ANNOTATION]: header } = asObject(schema);
  if (value === undefined || value === null) return [];
  if (typeof value === 'object') {
    return Object.entries(asObject(properties)).flatMap(([key, inner]) =>
      Object.hasOwn(value, key) ? paramHeaders(inner, asObject(value)[key]) : [],
    );
  }
  return typeof header === 'string' ? [[`mcp-param-${header.toLowerCase()}`, encoded(String(value))]] : [];
}

export class ParamHeaders {
  private readonly schemas = new Map<string, JsonObject | undefined>();

  constructor(private readonly warn: (message: string) => void) {}

  /** A reply to `tools/list`, less the tools that the specification tells an HTTP client to leave out. */
  withoutInvalidTools(reply: Buffer): Buffer {
    const line = asLine(reply);
    const tools = asArray(asObject(messagesIn(line)[0]?.result).tools).map(asObject);
    const faults = tools.map(({ inputSchema }) => findAnnotationFault(inputSchema));
    const reasons = tools.flatMap(({ name }, index) =>
      faults[index] ? `${asString(name)} (${faults[index]})` : [],
    );
    if (reasons.length === 0) return reply;
    this.warn(
      `tools with an invalid ${ANNOTATION} are left out until the server mends them: ${reasons.join(', ')}.`,
    );
    // As Latin-1 each byte is one character, so the other tools keep their bytes.
    const text = line.toString('latin1');
    const list = member(text, member(text, valueAt(text, 0), 'result'), 'tools');
    if (!list) return reply;
    const kept = children(text, list).filter((_, index) => !faults[index]);
    const items = kept.map(({ start, end }) => text.slice(start, end)).join(',');
    return Buffer.from(`${text.slice(0, list.start)}[${items}]${text.slice(list.end)}`, 'latin1');
  }

  /** `page` answers `tools/list`. */
  learn(page: Json | undefined): void {
    for (const { name, inputSchema } of toolsIn(asObject(page).tools)) this.schemas.set(name, inputSchema);
  }

  headers(method: string, params: JsonObject): Headers {
    const name = asString(params[NAMED_BY.find(([methods]) => methods.test(method))?.[1] ?? '']);
    if (name === undefined) return { 'mcp-method': method };
    const mirrored = method === 'tools/call' ? paramHeaders(this.schemas.get(name), params.arguments) : [];
    return { 'mcp-method': method, 'mcp-name': encoded(name), ...Object.fromEntries(mirrored) };
  }
}
