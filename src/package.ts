import { join } from 'node:path';

declare const PACKAGE_VERSION: string;

export const version = PACKAGE_VERSION;

/** A file of the installed package. This module sits one folder deep both in src/ and in dist/. */
export const packageFile = (...parts: string[]) => join(import.meta.dirname, '..', ...parts);
