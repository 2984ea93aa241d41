/** Returns a function that gives the same run of numbers from 0 up to 1 for the same seed. */
export function seeded(seed) {
  let state = seed;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}
