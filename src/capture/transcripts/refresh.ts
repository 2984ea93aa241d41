import { groupBy } from '../../base/collections.ts';
import { errorMessage } from '../../base/errors.ts';
import { warn } from '../../base/warn.ts';
import { readHookedConversations, removeOldHookFiles } from '../../store/hooks.ts';
import { findChangedFiles, type Imports, readImports, type Source } from './sources.ts';

// Subagents that a workflow starts have folders of their own.
const SUBAGENT_DEPTH = 3;

let warned = false;

/** The transcripts of the conversations that hooks have seen. One database holds all of OpenCode's. */
function readFollowedSources(store: string): Source[] {
  const noted = readHookedConversations(store).flatMap(({ paths, id, project }) =>
    paths.map((path) => ({ path, id, project })),
  );
  return [...groupBy(noted, ({ path }) => path)].map(([path, group]) => ({
    path,
    cwd: group[0].project,
    pattern: String.raw`^$|\.jsonl?$`,
    depth: SUBAGENT_DEPTH,
    conversations: path.endsWith('.db') ? group.map(({ id }) => id) : undefined,
  }));
}

/** Picks up what is new in imported and followed transcripts. With nothing new it only looks at sizes and times. */
export async function refreshImports(store: string): Promise<void> {
  try {
    const followed = readFollowedSources(store);
    const findChanges = ({ sources, stamps }: Imports) =>
      findChangedFiles({ sources: [...sources, ...followed], stamps }, store);
    if (findChanges(readImports(store)).length > 0)
      await (await import('./run.ts')).importChanges(store, findChanges);
    removeOldHookFiles(store);
  } catch (error) {
    if (warned) return;
    warned = true;
    warn(`New calls in transcripts are left out. ${errorMessage(error)}`);
  }
}
