import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile, tryReadJson } from '../base/files.ts';
import { isObject } from '../base/json.ts';
import { type Tool, toolsIn } from '../model/catalog.ts';
import { maskKnown } from '../model/privacy/mask.ts';

const catalogFile = (store: string, catalogHash: string) => join(store, 'catalogs', `${catalogHash}.json`);
const byText = (a: string, b: string) => (a < b ? -1 : Number(a > b));

/** Stores a tool list under the hash of its content. The order of tools and keys does not count. */
export function saveCatalog(store: string, tools: Tool[], secrets: readonly string[] = []): string {
  const sorted = tools.toSorted((a, b) => byText(a.name, b.name));
  const text = JSON.stringify(sorted, (key, value) => {
    if (typeof value === 'string') return key === 'name' ? value : maskKnown(value, secrets);
    if (typeof value === 'bigint') return Number(value);
    return isObject(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => byText(a, b)))
      : value;
  });
  const catalogHash = hash('sha256', text).slice(0, 16);
  const file = catalogFile(store, catalogHash);
  if (!existsSync(file)) replaceFile(file, text);
  return catalogHash;
}

/** Undefined when the catalog is missing or damaged, which callers report as an unknown catalog. */
export function loadCatalog(store: string, catalogHash: string | undefined): Tool[] | undefined {
  // The hash may come from someone else's log, and must not be able to name another path.
  if (!catalogHash || !/^\w+$/.test(catalogHash)) return undefined;
  const list = tryReadJson(catalogFile(store, catalogHash));
  return list === undefined ? undefined : toolsIn(list);
}
