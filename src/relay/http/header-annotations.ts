// Checks a tool's `x-mcp-header` annotations, each of which asks for an argument to be repeated in an HTTP header.
import { asObject, isObject, type Json } from '../../record/json.ts';
import { HEADER_NAME } from './target.ts';

export const ANNOTATION = 'x-mcp-header';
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
