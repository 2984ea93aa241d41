import type { Listed } from '../../analysis/rivalry.ts';
import { Cache } from '../../base/cache.ts';
import { isObject, type JsonObject } from '../../base/json.ts';
import { shortKey } from '../../base/short-key.ts';
import type { Tool } from '../../model/catalog.ts';
import { loadCatalog } from '../../store/catalogs.ts';
import type { ConnectionRow } from '../ingest/sessions.ts';

export type Listing = Pick<ConnectionRow, 'store' | 'server_name' | 'project'> &
  Partial<Pick<ConnectionRow, 'source' | 'prefix' | 'server_info' | 'catalog_hash' | 'hidden' | 'complete'>>;

/** Reads catalogs, giving equal servers and equal schemas as one object, so that work on them can be reused. */
export class Catalogs {
  private readonly tools = new Cache<Tool[] | undefined>();
  private readonly schemas = new Cache<JsonObject>();
  private readonly servers = new Cache<Listed>();

  listed({
    store,
    server_name,
    project,
    source,
    prefix,
    server_info,
    catalog_hash,
    hidden,
    complete,
  }: Listing): Listed {
    // One key in two configs may be two servers.
    const identity = shortKey(store, source ?? project, server_name);
    return this.servers.get(
      `${identity} ${prefix} ${server_info} ${catalog_hash} ${hidden} ${complete}`,
      () => {
        const tools = catalog_hash ? this.load(store, catalog_hash) : undefined;
        const hiddenNames = new Set<string>(JSON.parse(hidden ?? '[]'));
        return {
          name: server_name,
          identity,
          prefix: prefix ?? undefined,
          serverInfo: server_info ? JSON.parse(server_info) : undefined,
          complete: Boolean(complete && tools),
          tools: tools?.filter(({ name }) => !hiddenNames.has(name)) ?? [],
          hidden: tools?.filter(({ name }) => hiddenNames.has(name)) ?? [],
        };
      },
    );
  }

  private load(store: string, hash: string): Tool[] | undefined {
    const shared = (schema: unknown) =>
      isObject(schema) ? this.schemas.get(JSON.stringify(schema), () => schema) : undefined;
    return this.tools.get(`${store} ${hash}`, () =>
      loadCatalog(store, hash)?.map((tool) => ({ ...tool, inputSchema: shared(tool.inputSchema) })),
    );
  }
}
