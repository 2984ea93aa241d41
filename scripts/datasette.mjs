// Makes Datasette's metadata from queries/ and the index's schema, so that neither is copied by hand.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';

// Datasette knows a database by its file's name: a store's attrib.db, or the team.db of `sync --output`.
const DATABASES = ['attrib', 'team'];

export function readDatasetteMetadata(root) {
  const readAll = (dir, extension, options) =>
    readdirSync(join(root, dir), options)
      .filter((file) => file.endsWith(extension))
      .sort()
      .map((file) => [basename(file, extension), readFileSync(join(root, dir, file), 'utf8')]);

  const schema = readAll('src/index', '.ts', { recursive: true })
    .map(([, source]) => source)
    .join('\n');
  const namesOf = (kind) =>
    [...schema.matchAll(new RegExp(`CREATE ${kind} (\\w+)`, 'g'))].map(([, name]) => name);

  const queries = readAll('queries', '.sql').map(([name, sql]) => [
    // A query and a view of one name would have one address, and only one of them could be opened.
    namesOf('VIEW').includes(name) ? `${name}-query` : name,
    { title: name, description: /^-- (.*)/.exec(sql)[1], sql },
  ]);
  // Only views are documented. The tables behind them change with any release.
  const tables = namesOf('TABLE').map((name) => [name, { hidden: true, allow: false }]);
  const database = { queries: Object.fromEntries(queries), tables: Object.fromEntries(tables) };
  return {
    title: 'mcp-attrib',
    description: 'Which MCP server got each tool call. Leave a field of a query empty to include everything.',
    databases: Object.fromEntries(DATABASES.map((name) => [name, database])),
  };
}
