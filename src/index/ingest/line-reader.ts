import type { JsonObject } from '../../base/json.ts';

/** Takes the lines of one kind of file into the index. */
export interface LineReader {
  /** Returns false if the line is not of the right form. */
  read(fact: JsonObject, line: string): boolean;
  /** Writes what it has held back in memory. It is called before each commit. */
  save?(): void;
}
