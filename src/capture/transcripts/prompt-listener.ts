import type { Listener } from './format.ts';

const ignore = () => {};

/** A listener that takes only the user's requests. */
export const promptListener = (prompt: Listener['prompt']): Listener => ({
  conversation: {},
  enter: ignore,
  note: ignore,
  toolList: ignore,
  call: ignore,
  rename: ignore,
  end: ignore,
  prompt,
});
