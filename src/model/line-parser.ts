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
  let schema: v.ObjectSchema<Fields, undefined> | undefined;
  return (value) => {
    if (!isObject(value)) return undefined;
    schema ??= v.object(fields());
    const { entries } = schema;
    const { issues } = v.safeParse(schema, value);
    if (!issues) return value as Output<Fields>;
    const faulty = new Set(issues.map(({ path }) => path?.[0].key as string));
    if ([...faulty].some((key) => entries[key]?.type !== 'optional')) return undefined;
    return Object.fromEntries(Object.entries(value).filter(([key]) => !faulty.has(key))) as Output<Fields>;
  };
}

/** The type of the lines that a parser accepts. */
export type Parsed<Parser extends (value: unknown) => unknown> = NonNullable<ReturnType<Parser>>;
