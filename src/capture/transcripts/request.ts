// From the arguments of `import` to the sources to read.
import { existsSync, realpathSync, statSync } from 'node:fs';
import { resolve, sep } from 'node:path';
import { UserError } from '../../base/errors.ts';
import { readCatalogFile } from '../../configs/catalog-file.ts';
import { configuredServers } from '../../configs/configured.ts';
import { currentMachine, existingFiles } from '../../configs/discover.ts';
import { saveCatalog } from '../../store/catalogs.ts';
import type { TranscriptLocation } from './format.ts';
import { formats } from './formats/index.ts';
import type { Source } from './sources.ts';

export const usualLocations = (): (TranscriptLocation & { title: string })[] =>
  formats.flatMap(
    ({ locations: places, title }) => places?.(currentMachine()).map((place) => ({ title, ...place })) ?? [],
  );

function named(path: string, store: string): Pick<Source, 'path'> {
  if (!existsSync(path))
    throw new UserError(`${path} does not exist. Name a transcript or a folder of them.`);
  const stats = statSync(path);
  if (!stats.isFile() && !stats.isDirectory())
    throw new UserError(`${path} is not a file. Save it to one first.`);
  if (existsSync(store) && (realpathSync(path) + sep).startsWith(realpathSync(store) + sep)) {
    throw new UserError(`${path} is part of the store, so its calls are counted already.`);
  }
  return { path: resolve(path) };
}

function storeCatalogs(file: string, store: string): Source['catalogs'] {
  const secrets = configuredServers().flatMap((server) => server.secrets);
  return readCatalogFile(file).map(({ name, tools, prefix }) => ({
    name,
    prefix,
    catalog: saveCatalog(store, tools, secrets),
  }));
}

/** With no paths, the clients' own folders. */
export function sourcesFor(paths: string[], catalog: string | undefined, store: string): Source[] {
  const usual = () =>
    usualLocations().flatMap(({ path, pattern, depth }) =>
      existingFiles(path).map((path) => ({ path, pattern: pattern?.source, depth })),
    );
  const places = paths.length > 0 ? paths.map((path) => named(path, store)) : usual();
  const catalogs = catalog === undefined ? undefined : storeCatalogs(catalog, store);
  return places.map((place) => ({ ...place, cwd: process.cwd(), catalogs }));
}
