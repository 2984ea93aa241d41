// Masking or cutting one word can change how its neighbours are read. What is stored must be final, or `scrub`
// would find work in a line that was written today.
import { isDeepStrictEqual } from 'node:util';

const MAX_ROUNDS = 5;

/** Repeats a step until it changes nothing. */
export function settle<Value>(value: Value, step: (value: Value) => Value): Value {
  let current = value;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const next = step(current);
    if (isDeepStrictEqual(next, current)) break;
    current = next;
  }
  return current;
}
