// `servers.json` holds the other names that the user has given servers, and a line on what each is for.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { applyEdits, modify, type ParseError, parse } from 'jsonc-parser';
import * as v from 'valibot';
import { errorMessage, UserError } from '../base/errors.ts';
import { replaceFile } from '../base/files.ts';
import { isObject } from '../base/json.ts';
import type { ServerNote, ServerNotes } from '../model/server-notes.ts';
import { readTrueNames } from './hooks.ts';

const MAX_BYTES = 256 << 10;
const EXAMPLE = '{ "db-2": { "names": ["staging"], "purpose": "A copy of the shop, for trying things." } }';

const serverNotesFile = (store: string) => join(store, 'servers.json');

function toNote([server, raw]: [string, unknown]): [string, ServerNote] {
  const schema = v.strictObject({
    names: v.optional(v.array(v.string()), []),
    purpose: v.optional(v.string()),
  });
  const { success, output } = v.safeParse(schema, raw);
  if (!success) throw new Error(`"${server}" may have only a list of "names" and a "purpose"`);
  return [server, output];
}

function readText(file: string): string {
  const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  if (size > MAX_BYTES) throw new Error('it is over 256 KiB');
  return size > 0 ? new TextDecoder().decode(readFileSync(file)) : '';
}

/** The file may have comments and trailing commas. A missing one reads as empty. */
export function readServerNotes(store: string): ServerNotes {
  const file = serverNotesFile(store);
  try {
    const text = readText(file);
    const errors: ParseError[] = [];
    const notes = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
    if (errors[0])
      throw new Error(`it is not valid JSON at line ${text.slice(0, errors[0].offset).split('\n').length}`);
    if (!isObject(notes)) throw new Error('it is not an object');
    const entries = Object.entries(notes).map(toNote);
    const trueNames = entries.length > 0 ? readTrueNames(store) : undefined;
    return new Map(entries.map(([server, note]) => [trueNames?.get(server) ?? server, note]));
  } catch (error) {
    throw new UserError(
      `Cannot use ${file}: ${errorMessage(error)}. It must be UTF-8, in the form ${EXAMPLE}`,
    );
  }
}

/** Changes one server's entry in a valid file, and leaves the other entries and their comments as they are. */
export function saveServerNote(store: string, server: string, note: ServerNote): void {
  const file = serverNotesFile(store);
  const text = readText(file);
  const formattingOptions = { insertSpaces: true, tabSize: 2, insertFinalNewline: true };
  replaceFile(file, applyEdits(text, modify(text, [server], note, { formattingOptions })));
}

/** For code that logs or guards calls, which a slip in the file must not stop. A report names the slip. */
export function tryReadServerNotes(store: string): ServerNotes {
  try {
    return readServerNotes(store);
  } catch {
    return new Map();
  }
}
