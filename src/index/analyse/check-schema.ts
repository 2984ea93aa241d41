// Checks arguments against a tool's schema with Ajv. It loads a module and sets a V8 flag, which analysis/ may not.
import { setFlagsFromString } from 'node:v8';
import type { Ajv, ValidateFunction } from 'ajv';
import type { SchemaCheck } from '../../analysis/schemas.ts';
import { stringifyExact } from '../../base/exact-json.ts';
import { asString, type JsonObject } from '../../base/json.ts';
import { loadVendored } from '../../base/package.ts';

const LINEAR_TIME = 'l';
const MATCHES_ALL = /(?:)/;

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
function loadValidator(schema: JsonObject): Ajv {
  const module = /2020-12|2019-09/.test(asString(schema.$schema) ?? '') ? 'ajv-2020' : 'ajv';
  let ajv = validators.get(module);
  if (!ajv) {
    setFlagsFromString('--enable-experimental-regexp-engine');
    const Validator = loadVendored<typeof Ajv>(module);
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

export const checkSchema: SchemaCheck = (schema, args) => {
  try {
    if (!compiled.has(schema)) {
      // If compiling throws, this keeps it from being tried again for every call.
      compiled.set(schema, undefined);
      compiled.set(schema, loadValidator(schema).compile({ ...schema, $async: false }));
    }
    const validate = compiled.get(schema);
    if (!validate) return undefined;
    // The validator knows no bigint.
    const isValid = validate(holdsBigInt(args) ? JSON.parse(stringifyExact(args)) : args);
    return isValid ? [] : (validate.errors ?? undefined);
  } catch {
    return undefined;
  }
};
