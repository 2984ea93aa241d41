// What a tool's schema says about the logged arguments of a call.
import { asArray, asObject, asString, type JsonObject } from '../base/json.ts';
import type { CallRecord } from '../model/call.ts';
import type { Tool } from '../model/catalog.ts';
import { MORE } from '../model/privacy/cut.ts';

interface SchemaError {
  instancePath: string;
  keyword: string;
  message?: string;
  params: { additionalProperty?: string };
}

/** Gives the ways in which arguments break a JSON schema, or undefined if the schema cannot be used. */
export type SchemaCheck = (schema: JsonObject, args: JsonObject) => SchemaError[] | undefined;

interface CheckedCall {
  record: CallRecord;
  checkSchema: SchemaCheck;
}

const ABOUT_KEYS = new Set(['required', 'additionalProperties']);

/**
 * Why the arguments break the tool's schema: none if it accepts them, and undefined if that cannot be told.
 * A value that was masked or cut is never held against a schema.
 */
export function findFaults(
  { record, checkSchema }: CheckedCall,
  tool: Tool | undefined,
): string[] | undefined {
  const altered = [...(record.masked ?? []), ...(record.cut ?? [])];
  const errors =
    tool?.inputSchema && !altered.includes(MORE)
      ? checkSchema(tool.inputSchema, record.args_summary)
      : undefined;
  if (!errors) return undefined;
  const argumentOf = (path: string) => path.split('/')[1]?.replaceAll('~1', '/').replaceAll('~0', '~');
  // An `anyOf` over the whole object may have failed only because of such a value.
  const dependsOnAll = errors.some(({ instancePath, keyword }) => !instancePath && !ABOUT_KEYS.has(keyword));
  if (altered.length > 0 && dependsOnAll) return undefined;
  return errors
    .filter(({ instancePath }) => !altered.some((key) => key === argumentOf(instancePath)))
    .map(({ instancePath, message, params }) =>
      params.additionalProperty
        ? `${params.additionalProperty} is unknown`
        : `${instancePath.slice(1) || 'it'} ${message}`,
    );
}

function declares(root: JsonObject, key: string): boolean {
  const referred = (schema: JsonObject) =>
    asString(schema.$ref)
      ?.split('/')
      .slice(1)
      .reduce((at, step) => asObject(at[step]), root) ?? schema;
  const branches = [root, ...[root.allOf, root.anyOf, root.oneOf].flatMap(asArray).map(asObject)];
  return branches.some((schema) => Object.hasOwn(asObject(referred(schema).properties), key));
}

/** The optional arguments that only `tool` has, if the call uses none of them. */
export function findUnusedExtras(
  { record }: CheckedCall,
  tool: Tool | undefined,
  rival: Tool | undefined,
): string[] {
  const keys = Object.keys(asObject(asObject(tool?.inputSchema).properties));
  const extras = keys.filter((key) => !declares(asObject(rival?.inputSchema), key));
  return extras.some((key) => Object.hasOwn(record.args_summary, key)) ? [] : extras;
}

/** A permissive schema proves nothing, so it must also declare every key, of which there must be some. */
export function fits(call: CheckedCall, tool: Tool | undefined): boolean {
  const keys = Object.keys(call.record.args_summary);
  const schema = asObject(tool?.inputSchema);
  return (
    keys.length > 0 && keys.every((key) => declares(schema, key)) && findFaults(call, tool)?.length === 0
  );
}
