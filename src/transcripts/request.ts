// From the arguments of `import` to the sources to read.
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { resolve, sep } from 'node:path';
import { configuredServers } from '../configs/configured.ts';
import { saveCatalog } from '../log/catalogs.ts';
import { toolsIn } from '../record/catalog.ts';
import { UserError } from '../user-error.ts';
import { recordsIn } from './files/entries.ts';
import type { Place } from './format.ts';
import { formats } from './formats/index.ts';
import type { Source } from './sources.ts';

export const usualPlaces = (): (Place & { title: string })[] =>
  formats.flatMap(({ places, title }) => places?.().map((place) => ({ ...place, title })) ?? []);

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
  if (!existsSync(file))
    throw new UserError(`${file} does not exist. \`mcp-attrib scan --save-catalog FILE\` writes one.`);
  const secrets = configuredServers().flatMap((server) => server.secrets);
  return readFileSync(file, 'utf8')
    .split('\n')
    .flatMap((line, index) =>
      (recordsIn(line) ?? [{}]).map(({ server, tools }): [string, string] => {
        if (typeof server === 'string' && Array.isArray(tools))
          return [server, saveCatalog(store, toolsIn(tools), secrets)];
        throw new UserError(`${file}:${index + 1}: each line must be {"server": NAME, "tools": […]}.`);
      }),
    );
}

/** With no paths, the clients' own folders. */
export function sourcesFor(paths: string[], catalog: string | undefined, store: string): Source[] {
  const usual = () =>
    usualPlaces()
      .filter(({ folder }) => existsSync(folder))
      .map(({ folder, pattern }) => ({ path: resolve(folder), pattern: pattern.source }));
  const places = paths.length > 0 ? paths.map((path) => named(path, store)) : usual();
  const catalogs = catalog === undefined ? undefined : storeCatalogs(catalog, store);
  return places.map((place) => ({ ...place, cwd: process.cwd(), catalogs }));
}
