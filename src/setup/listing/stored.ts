// What the store knows of servers that are not being asked.

import { tryParseJson } from '../../base/json.ts';
import { readFileLines } from '../../base/lines.ts';
import { type ConfiguredServer, originOf } from '../../configs/server.ts';
import type { Tool } from '../../model/catalog.ts';
import { type OfferFact, parseSessionLine, type SessionFact } from '../../model/session.ts';
import { loadCatalog } from '../../store/catalogs.ts';
import { findKnownServer, knownServers } from '../../store/known-servers.ts';
import { dailyFiles } from '../../store/paths.ts';

/** The newest day first. */
export function* readSessionFacts(store: string): Generator<SessionFact | OfferFact> {
  for (const file of dailyFiles(store, 'sessions').reverse()) {
    for (const { text = '' } of readFileLines(file)) {
      const fact = parseSessionLine(tryParseJson(text.trim()));
      if (fact) yield fact;
    }
  }
}

/** Gives the tools that an entry last listed, to a wrapper or to `scan`. */
export function readRememberedTools(store: string): (server: ConfiguredServer) => Tool[] | undefined {
  const known = knownServers(store);
  return (server) => loadCatalog(store, findKnownServer(known, originOf(server))?.catalog_hash);
}

const differ = (a?: string, b?: string) => a && b && a !== b;

/** The tools that imported transcripts show a server to have: a whole list if any has one, else all that were seen. */
export function readToolsFromTranscripts(store: string, { name, client, project }: ConfiguredServer): Tool[] {
  const seen = new Map<string, Tool>();
  const read = new Set<string | undefined>();
  for (const fact of readSessionFacts(store)) {
    if (fact.event !== 'offer' || fact.server_name !== name || read.has(fact.catalog_hash)) continue;
    if (differ(client, fact.client) || differ(project, fact.project)) continue;
    read.add(fact.catalog_hash);
    const tools = loadCatalog(store, fact.catalog_hash) ?? [];
    if (fact.complete && tools.length > 0) return tools;
    for (const tool of tools) seen.set(tool.name, tool);
  }
  return [...seen.values()];
}
