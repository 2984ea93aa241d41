// Pairs a hook's observations with those of the same conversation's transcript that neither an id nor a time can
// place. Cursor's transcripts have no times, and Codex's have no arguments for a call that was stopped in a script.
import { groupBy } from '../../base/collections.ts';
import { rivalKey } from '../../model/collision.ts';
import type { Observation } from '../../model/observation.ts';

type Seen = Observation & { is_masked: number };

interface Round {
  /** What the two must have in common, besides their tool. */
  key(observation: Seen): string | null;
  fits(transcript: Seen, hook: Seen): boolean;
}

const neverRan = ({ outcome }: Seen) => outcome === 'blocked' || outcome === 'unanswered';

/** Each is less certain than the one before. */
const ROUNDS: Round[] = [
  { key: ({ server_name, args_hash }) => `${server_name} ${args_hash}`, fits: () => true },
  { key: ({ args_hash }) => args_hash, fits: (a, b) => Boolean(a.attribution_gap || b.attribution_gap) },
  {
    key: ({ server_name }) => rivalKey(server_name),
    fits: (transcript, hook) =>
      transcript.args_hash === null ? neverRan(hook) : Boolean(transcript.is_masked || hook.is_masked),
  },
];

/** Both lists are oldest first. Pairing starts from the newest, since the conversation may be older than the hook. */
export function matchInConversation<One extends Seen>(transcripts: One[], hooks: One[]): [One, One][] {
  const pairs: [One, One][] = [];
  const paired = new Set<One>();
  const unpaired = (observations: One[]) => observations.filter((one) => !paired.has(one));
  for (const { key, fits } of ROUNDS) {
    const keyOf = (one: One) => `${rivalKey(one.tool_name)} ${key(one)}`;
    const waiting = groupBy(unpaired(hooks), keyOf);
    for (const transcript of unpaired(transcripts).reverse()) {
      const alike: One[] = waiting.get(keyOf(transcript)) ?? [];
      const at = alike.findLastIndex((hook) => fits(transcript, hook));
      const [hook] = at === -1 ? [] : alike.splice(at, 1);
      if (!hook) continue;
      pairs.push([transcript, hook]);
      paired.add(transcript).add(hook);
    }
  }
  return pairs;
}
