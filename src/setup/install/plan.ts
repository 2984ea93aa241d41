// What `install` and `uninstall` are about to do, worked out in full before anything is written.
import type { Group } from '../../base/collections.ts';
import { groupBy } from '../../base/collections.ts';
import { UserError } from '../../base/errors.ts';
import { realPath } from '../../base/files.ts';
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { contentOf, type Document, isOverLimit } from '../../configs/document.ts';
import { editText } from '../../configs/formats/edit.ts';
import type { ConfiguredServer } from '../../configs/server.ts';
import type { Client } from '../../model/clients/client.ts';

/** One thing in a file that changes, in the words that the user is shown. It holds no secret. */
export interface ChangeSummary {
  title: string;
  /** Either side may be empty. */
  differences: [removed: string, added: string][];
  /** Set if the thing is a server's entry. */
  server?: ConfiguredServer;
  /** Set if the thing is our hook in this client. */
  hookOf?: Client;
}

export interface FileEdit {
  document: Document;
  /** Changes a copy of the file's value in place. It returns nothing if there was nothing to change. */
  apply(value: JsonObject): ChangeSummary | undefined;
  /** The file goes if nothing is left in it, not even a comment. */
  removesEmptyFile?: boolean;
}

export interface FileChange {
  path: string;
  /** The whole file. It is undefined before a file is created, and after it is removed. */
  before: string | undefined;
  after: string | undefined;
  /** What `after` parses to. Absent for a file that is not a config. */
  value?: JsonObject;
  /** For a file that is removed, the outermost folder that `install` made for it. */
  createdPath?: string;
  summaries: ChangeSummary[];
}

export interface SkippedServer {
  server: ConfiguredServer;
  reason: string;
  /** A hook logs its calls all the same. */
  isHooked?: boolean;
}

export interface Plan {
  changes: FileChange[];
  skipped: SkippedServer[];
  notes: string[];
}

/** A copy in which no two places are one object, as they are behind a YAML alias. */
function unshared(value: Json): Json {
  if (Array.isArray(value)) return value.map(unshared);
  return isObject(value)
    ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, unshared(inner)]))
    : value;
}

function changeFile(edits: Group<FileEdit>): FileChange {
  const { document } = edits[0];
  const value = unshared(document.value) as JsonObject;
  const summaries = edits.flatMap(({ apply }) => apply(value) ?? []);
  const text = editText(document.text, document.format, document.value, value);
  if (text === undefined) {
    throw new UserError(
      `cannot edit ${document.path} without changing what else it says, so it was left alone. Write each server's entry out in full, with no YAML anchors, and run this again.`,
    );
  }
  if (isOverLimit(document.bom + text, document.format)) {
    throw new UserError(
      `${document.path} would grow too large to be read again, so nothing was changed. Make it smaller, or pick servers with --server.`,
    );
  }
  const isRemoved = edits.some(({ removesEmptyFile }) => removesEmptyFile) && /^[\s{}]*$/.test(text);
  return {
    path: document.path,
    before: document.isNew ? undefined : contentOf(document),
    after: isRemoved ? undefined : document.bom + text,
    value,
    summaries,
  };
}

/** Gives one change for each file, however many edits it gets. Throws if a file cannot be edited safely. */
export const planChanges = (edits: FileEdit[]): FileChange[] =>
  [...groupBy(edits, ({ document }) => realPath(document.path)).values()]
    .map(changeFile)
    .filter(({ summaries }) => summaries.length > 0);

export const changedHooks = ({ changes }: Plan) =>
  changes.flatMap(({ summaries }) => summaries.flatMap(({ hookOf }) => hookOf ?? []));

export const changedServers = ({ changes }: Plan) =>
  changes.flatMap(({ summaries }) => summaries.flatMap(({ server }) => server ?? []));
