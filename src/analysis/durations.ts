// Wrappers log durations to a tenth of a millisecond, so counting by tenths loses nothing.
const STEPS_PER_MS = 10;
const COUNTED_STEPS = 1 << 16;

/** Percentiles of any number of durations. Only the rare ones, over 6.5 seconds, take memory each. */
export class Durations {
  private readonly counts = new Uint32Array(COUNTED_STEPS);
  private longer: number[] = [];
  private total = 0;

  add(durations: number[]): void {
    for (const ms of durations) {
      const step = Math.round(ms * STEPS_PER_MS);
      if (step < COUNTED_STEPS) (this.counts[step] as number)++;
      else this.longer.push(ms);
    }
    this.total += durations.length;
  }

  /** By nearest rank. */
  percentile(percent: number): number | null {
    if (this.total === 0) return null;
    let rank = Math.ceil((this.total * percent) / 100);
    for (let step = 0; step < COUNTED_STEPS; step++) {
      rank -= this.counts[step] as number;
      if (rank <= 0) return step / STEPS_PER_MS;
    }
    return Float64Array.from(this.longer).sort()[rank - 1] as number;
  }

  clear(): void {
    this.counts.fill(0);
    this.longer = [];
    this.total = 0;
  }
}
