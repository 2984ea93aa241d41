// Reads a file that only adds to what is known, such as a plugin's manifest.
import { UserError } from '../user-error.ts';
import { type Document, readDocument } from './document.ts';

/** Undefined if the file is missing or cannot be used. */
export function readDocumentIfSound(file: string): Document | undefined {
  try {
    return readDocument(file);
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
