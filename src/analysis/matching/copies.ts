// `codex exec --json` prints the calls that Codex also writes to its rollout, but with no ids and no times.
// Where the store has both, as when the output was imported first, only the rollout's calls count.

/** For each transcript format that only repeats another, the format that it repeats. */
export const ORIGINAL_FORMATS: Record<string, string> = { 'codex-exec': 'codex' };

/** Whether an observation of this format repeats one that its conversation also has in another format. */
export function isCopy(format: string, conversationHas: (format: string) => boolean): boolean {
  const original = Object.hasOwn(ORIGINAL_FORMATS, format) && ORIGINAL_FORMATS[format];
  return Boolean(original && conversationHas(original));
}
