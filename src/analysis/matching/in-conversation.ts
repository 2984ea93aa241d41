// Pairs a hook's observations with those of the same conversation's transcript that neither an id nor a time can
// place. Cursor's transcripts have no times, and Codex's have no arguments for a call that was stopped in a script.
import { groupBy } from '../../base/collections.ts';
import { rivalKey } from '../../model/collision.ts';
import type { Observation } from '../../model/observation.ts';
import { match } from './matches.ts';

interface Round {
  /** What the two must have in common, besides their tool. */
  key(observation: Observation): string | null;
  fits(transcript: Observation, hook: Observation): boolean;
}

const neverRan = ({ outcome }: Observation) => outcome === 'blocked' || outcome === 'unanswered';

/** Each is less certain than the one before. */
const ROUNDS: Round[] = [
  { key: ({ server_name, args_hash }) => `${server_name} ${args_hash}`, fits: () => true },
  { key: ({ args_hash }) => args_hash, fits: (a, b) => Boolean(a.attribution_gap || b.attribution_gap) },
  {
    key: ({ server_name }) => rivalKey(server_name),
    fits: (transcript, hook) =>
      transcript.args_hash === null ? neverRan(hook) : transcript.is_masked || hook.is_masked,
  },
];

/** Both lists are oldest first. Pairing starts from the newest, since the conversation may be older than the hook. */
export function matchInConversation(transcripts: Observation[], hooks: Observation[]): void {
  const isPaired = ({ ofSameCall }: Observation) => ofSameCall.some(({ source }) => source === 'transcript');
  for (const { key, fits } of ROUNDS) {
    const keyOf = (one: Observation) => `${rivalKey(one.tool_name)} ${key(one)}`;
    const waiting = groupBy(
      hooks.filter((hook) => !isPaired(hook)),
      keyOf,
    );
    for (const transcript of transcripts.filter(({ matched_to }) => matched_to === null).reverse()) {
      const alike: Observation[] = waiting.get(keyOf(transcript)) ?? [];
      const at = alike.findLastIndex((hook) => fits(transcript, hook));
      const [hook] = at === -1 ? [] : alike.splice(at, 1);
      if (hook) match(transcript, hook, 'order');
    }
  }
}
