import { distinct } from '../../base/collections.ts';
import { cutText } from '../../model/privacy/cut.ts';
import { maskText, withinWindow } from '../../model/privacy/mask.ts';
import { queryServerFacts, type UnjudgedConversation } from '../../reports/judge-material.ts';
import type { Index } from '../../reports/lookups.ts';
import { loadCatalog } from '../../store/catalogs.ts';
import { readServerNotes } from '../../store/server-notes.ts';
import { type CallStep, serversIn } from './timeline.ts';

const TEXT_LENGTH = 300;

const brief = (text: string | null | undefined) =>
  text ? cutText(withinWindow(text, maskText), TEXT_LENGTH) : undefined;

/** What the user and the servers themselves have said that can tell these calls' servers apart, for a prompt. */
export function readServerDescriptions(index: Index, { id, store }: UnjudgedConversation, calls: CallStep[]) {
  const sessions = distinct([id, ...calls.flatMap(({ record }) => record.session ?? [])]);
  const tools = distinct(calls.map(({ record }) => record.tool_name));
  const notes = readServerNotes(store);
  const servers = serversIn(calls).map((name) => {
    const facts = queryServerFacts(index, sessions, name);
    const catalog = loadCatalog(store, facts?.catalog_hash ?? undefined) ?? [];
    return { name, facts, descriptions: new Map(catalog.map((tool) => [tool.name, tool.description])) };
  });
  // A description that all rivals share says nothing.
  const differing = tools.filter(
    (tool) => distinct(servers.flatMap(({ descriptions }) => descriptions.get(tool) ?? [])).length > 1,
  );
  return servers.map(({ name, facts, descriptions }) => {
    const note = notes.get(name);
    const described = differing.map((tool) => [tool, brief(descriptions.get(tool))]);
    return {
      server: name,
      other_names: note?.names.length ? note.names : undefined,
      purpose: brief(note?.purpose),
      calls_itself: brief(facts?.announced_name),
      address: brief(facts?.server_address),
      tools: described.length > 0 ? Object.fromEntries(described) : undefined,
    };
  });
}
