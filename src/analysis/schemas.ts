import { createRequire } from 'node:module';
import { setFlagsFromString } from 'node:v8';
import type { Ajv, ValidateFunction } from 'ajv';
import { stringifyExact } from '../base/exact-json.ts';
import { asArray, asObject, asString, type JsonObject } from '../base/json.ts';
import { packageFile } from '../base/package.ts';
import type { CallRecord } from '../model/call.ts';
import type { Tool } from '../model/catalog.ts';
import { MORE } from '../model/privacy/cut.ts';

const LINEAR_TIME = 'l';
const MATCHES_ALL = /(?:)/;
const ABOUT_KEYS = new Set(['required', 'additionalProperties']);

/** A server's pattern must not be able to hang a report. One that V8 cannot run in linear time is skipped. */
function linearRegExp(pattern: string): RegExp {
  try {
    return /\\[pPu]\{/.test(pattern) ? MATCHES_ALL : new RegExp(pattern, LINEAR_TIME);
  } catch {
    return MATCHES_ALL;
  }
}
linearRegExp.code = 'linearRegExp';

const validators = new Map<string, Ajv>();

// Loaded on first use: most reports have no schema to check.
function validatorFor(schema: JsonObject): Ajv {
  const module = /2020-12|2019-09/.test(asString(schema.$schema) ?? '') ? 'ajv/dist/2020.js' : 'ajv';
  let ajv = validators.get(module);
  if (!ajv) {
    setFlagsFromString('--enable-experimental-regexp-engine');
    const Validator: typeof Ajv = createRequire(packageFile('package.json'))(module).default;
    ajv = new Validator({
      strict: false,
      allErrors: true,
      meta: false,
      validateSchema: false,
      validateFormats: false,
      multipleOfPrecision: 9,
      addUsedSchema: false,
      logger: false,
      code: { regExp: linearRegExp, optimize: false },
    });
    validators.set(module, ajv);
  }
  return ajv;
}

const compiled = new WeakMap<JsonObject, ValidateFunction | undefined>();

const holdsBigInt = (value: unknown): boolean =>
  typeof value === 'bigint' ||
  (typeof value === 'object' && value !== null && Object.values(value).some(holdsBigInt));

function errorsOf(schema: JsonObject, args: JsonObject) {
  try {
    if (!compiled.has(schema)) {
      compiled.set(schema, undefined);
      compiled.set(schema, validatorFor(schema).compile({ ...schema, $async: false }));
    }
    const validate = compiled.get(schema);
    // The validator knows no bigint.
    return (
      validate &&
      (validate(holdsBigInt(args) ? JSON.parse(stringifyExact(args)) : args)
        ? []
        : (validate.errors ?? undefined))
    );
  } catch {
    return undefined;
  }
}

/**
 * Why the arguments break the tool's schema: none if it accepts them, and undefined if that cannot be told.
 * A value that was masked or cut is never held against a schema.
 */
export function faultsOf(record: CallRecord, tool: Tool | undefined): string[] | undefined {
  const altered = [...asArray(record.masked), ...asArray(record.cut)];
  const errors =
    tool?.inputSchema && !altered.includes(MORE)
      ? errorsOf(tool.inputSchema, record.args_summary)
      : undefined;
  if (!errors) return undefined;
  const argumentOf = (path: string) => path.split('/')[1]?.replaceAll('~1', '/').replaceAll('~0', '~');
  // An `anyOf` over the whole object may have failed only because of such a value.
  const dependsOnAll = errors.some(({ instancePath, keyword }) => !instancePath && !ABOUT_KEYS.has(keyword));
  if (altered.length > 0 && dependsOnAll) return undefined;
  return errors
    .filter(({ instancePath }) => !altered.includes(argumentOf(instancePath) ?? null))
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

/** A permissive schema proves nothing, so it must also declare every key, of which there must be some. */
export function fits(record: CallRecord, tool: Tool | undefined): boolean {
  const keys = Object.keys(record.args_summary);
  const schema = asObject(tool?.inputSchema);
  return (
    keys.length > 0 && keys.every((key) => declares(schema, key)) && faultsOf(record, tool)?.length === 0
  );
}
