import { basename, join } from 'node:path';

declare const PACKAGE_VERSION: string;

export const version = PACKAGE_VERSION;

/** A file of the installed package. The bundles sit in dist/, and tests run this module from src/base/. */
export const packageFile = (...parts: string[]) =>
  join(import.meta.dirname, basename(import.meta.dirname) === 'base' ? '../..' : '..', ...parts);

/** Loads a library that few runs need, when it is first needed. scripts/build.mjs lists them. */
export const loadVendored = <Library>(name: string): Library =>
  process.getBuiltinModule('node:module').createRequire(packageFile('package.json'))(
    `./dist/vendor/${name}.cjs`,
  );
