import * as v from 'valibot';
import { isObject } from '../base/json.ts';

/** A field that a line may lack. */
export const optionalText = v.optional(v.string());
export const optionalTexts = v.optional(v.array(v.string()));
export const optionalFlag = v.optional(v.boolean());
export const optionalNumber = v.optional(v.number());

type Output<Fields extends v.ObjectEntries> = v.InferOutput<v.ObjectSchema<Fields, undefined>>;

/**
 * Makes the parser of one kind of log line from the schemas of its fields. Lines may be written by hand, so an
 * optional field of the wrong type is dropped, and unknown fields stay. A bad required field gives undefined.
 * The schema is built on first use, so that a wrapper's start pays for none.
 */
export function lineParser<Fields extends v.ObjectEntries>(
  fields: () => Fields,
): (value: unknown) => Output<Fields> | undefined {
  let schemas: Map<string, v.GenericSchema> | undefined;
  let required: string[] = [];
  return (value) => {
    if (!isObject(value)) return undefined;
    if (!schemas) {
      schemas = new Map(Object.entries(fields()));
      required = [...schemas].flatMap(([key, { type }]) => (type === 'optional' ? [] : key));
    }
    // A line has few of the fields that it may have, so it is quicker to go by the line than by the schema.
    let line = value;
    for (const key in value) {
      const schema = schemas.get(key);
      if (!schema || v.is(schema, value[key])) continue;
      if (line === value) line = { ...value };
      delete line[key];
    }
    return required.every((key) => key in line) ? (line as Output<Fields>) : undefined;
  };
}

/** The type of the lines that a parser accepts. */
export type Parsed<Parser extends (value: unknown) => unknown> = NonNullable<ReturnType<Parser>>;
