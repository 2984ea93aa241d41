// Reads a JSON, TOML or YAML file, with errors that name the file, the cause and the fix.
import { readFileSync, statSync } from 'node:fs';
import { errorCode, UserError } from '../base/errors.ts';
import { isObject, isTooDeep, type Json, type JsonObject, MAX_DEPTH } from '../base/json.ts';
import { type ConfigFormat, SyntaxFault } from './formats/format.ts';
import { json } from './formats/json.ts';
import { toml } from './formats/toml.ts';
import { yaml } from './formats/yaml.ts';

/** Undefined if the file is missing or cannot be used. */
export function tryReadDocument(file: string): Document | undefined {
  try {
    return readDocument(file);
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

const BOM = '\ufeff';
// A file may pass its limit by what `install` added to it, so that `uninstall` can still read it.
const BYTES_PER_WRAPPER = 1 << 10;
const MAX_WRAPPERS = 1000;

/** A JSON, TOML or YAML file, as text and as a value. */
export interface Document {
  path: string;
  format: ConfigFormat;
  /** The byte order mark, or nothing. With `text` it makes up the file. */
  bom: string;
  text: string;
  value: JsonObject;
  /** The file does not exist yet. */
  isNew?: boolean;
}

export const newDocument = (path: string): Document => ({ ...parseDocument(path, '{}\n'), isNew: true });

export const contentOf = ({ bom, text }: Document) => bom + text;

const READ_FAULTS: Record<string, string> = {
  ENOENT: 'there is no such file. Check the path',
  EACCES: 'permission is denied. Check its owner and mode',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8. Save it as UTF-8',
};

// Slips of pasting and saving, which a parser's own words do not reveal.
const SLIPS: [RegExp, string][] = [
  [/^\s*```/, 'it is inside a Markdown code fence'],
  [/\r(?!\n)/, 'its lines end in a lone carriage return'],
  [/\u00a0/, 'it has a non-breaking space'],
];

function formatOf(file: string): ConfigFormat {
  if (/\.toml$/i.test(file)) return toml;
  return /\.ya?ml$/i.test(file) ? yaml : json;
}

export function parseDocument(path: string, content: string, format = formatOf(path)): Document {
  const bom = content.startsWith(BOM) ? BOM : '';
  const text = content.slice(bom.length);
  const tooDeep = () =>
    new UserError(`cannot use ${path}: it nests deeper than ${MAX_DEPTH} levels. Flatten it.`);
  let value: unknown;
  try {
    value = format.parse(text) ?? {};
  } catch (error) {
    if (error instanceof RangeError) throw tooDeep();
    const slip = SLIPS.find(([pattern]) => pattern.test(text))?.[1];
    const { line, message } = error instanceof SyntaxFault ? error : new SyntaxFault('it cannot be parsed');
    const place = line && /\n/.test(text) ? `${path}:${line}` : path;
    throw new UserError(
      `${place} is not valid ${format.name}: ${message}${slip ? `, and ${slip}` : ''}. Correct it and run this again.`,
    );
  }
  if (isTooDeep(value)) throw tooDeep();
  if (!isObject(value)) throw new UserError(`${path} is not an object with keys. Check the path.`);
  return { path, format, bom, text, value };
}

const tooLarge = (path: string, maxBytes: number) =>
  new UserError(
    `cannot read ${path}: it is over ${maxBytes < 1 << 20 ? `${maxBytes >> 10} KiB` : `${maxBytes >> 20} MiB`}. Make it smaller.`,
  );

/** The text of a file, with its byte order mark if it has one. It may pass `maxBytes` by `extraBytes`. */
export function readText(path: string, maxBytes: number, extraBytes = 0): string {
  const fault = (cause: string) => new UserError(`cannot read ${path}: ${cause}.`);
  try {
    const stat = statSync(path);
    if (!stat.isFile()) throw fault('it is not a file. Name the file itself');
    if (stat.size > maxBytes + extraBytes) throw tooLarge(path, maxBytes);
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readFileSync(path));
  } catch (error) {
    throw error instanceof UserError
      ? error
      : fault(READ_FAULTS[errorCode(error) ?? ''] ?? `${errorCode(error)}`);
  }
}

export function isOverLimit(content: string, { maxBytes }: ConfigFormat): boolean {
  const excess = Buffer.byteLength(content) - maxBytes;
  return excess > 0 && excess > (content.split('--source', MAX_WRAPPERS + 1).length - 1) * BYTES_PER_WRAPPER;
}

export function readDocument(path: string): Document {
  const format = formatOf(path);
  const content = readText(path, format.maxBytes, MAX_WRAPPERS * BYTES_PER_WRAPPER);
  if (isOverLimit(content, format)) throw tooLarge(path, format.maxBytes);
  return parseDocument(path, content);
}

export type Path = (string | number)[];

export const valueAt = (root: Json, path: Path) =>
  path.reduce<Json | undefined>((value, key) => (value as JsonObject | undefined)?.[key], root);

/** The value of an optional file. It is empty if the file is missing or broken. */
export const readObject = (file: string) => tryReadDocument(file)?.value ?? {};
