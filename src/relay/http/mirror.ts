// Since 2026-07-28 a request repeats parts of its body in headers, for gateways to route by. A client on
// stdio sends no headers, so they are worked out here.
import { toolsIn } from '../../record/catalog.ts';
import { asObject, asString, type Json, type JsonObject } from '../../record/json.ts';
import { META } from '../messages.ts';
import { HEADER_NAME, type Headers } from './target.ts';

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
  const { properties, 'x-mcp-header': header } = asObject(schema);
  if (value === undefined || value === null) return [];
  if (typeof value === 'object') {
    return Object.entries(asObject(properties)).flatMap(([key, inner]) =>
      Object.hasOwn(value, key) ? paramHeaders(inner, asObject(value)[key]) : [],
    );
  }
  const isDeclared = typeof header === 'string' && HEADER_NAME.test(header);
  return isDeclared ? [[`mcp-param-${header.toLowerCase()}`, encoded(String(value))]] : [];
}

export class Mirror {
  private readonly schemas = new Map<string, JsonObject | undefined>();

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
