/** For a wrapper that has proved busy. V8 complains on stderr of a flag that it lacks, hence the versions. */
export function tuneEngine(): void {
  const major = Number.parseInt(process.versions.node, 10);
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  // Left alone, the young generation grows by 30 MB over a long run and the old one by 15, and gain nothing by it.
  if (major <= 24) setFlagsFromString('--semi-space-growth-factor=1 --optimize-for-size');
  // Node 20 runs code thousands of times before it compiles it well.
  if (major === 20) setFlagsFromString('--interrupt-budget=4000');
}
