import type { Detector, Finding, Memory, Sighting } from './detector.ts';
import { ANOMALY_KINDS, type AnomalyKind, anomalyOf } from './index.ts';

type Remembered = Map<string, { at: number; state: unknown }>;

/** All that the detectors remember. Saved now and then, it lets a scan resume where it was. */
export type ScanState = Partial<Record<AnomalyKind, Remembered>>;

/** Shows calls to every detector. Memory runs on the calls' own times, so a resumed scan equals a whole one. */
export class Scanner {
  private now = 0;
  private readonly watching: { kind: AnomalyKind; detector: Detector<unknown>; memory: Memory<unknown> }[];

  constructor(private readonly state: ScanState = {}) {
    this.watching = ANOMALY_KINDS.flatMap((kind) => {
      const { detector } = anomalyOf(kind);
      if (!detector) return [];
      const remembered: Remembered = state[kind] ?? new Map();
      state[kind] = remembered;
      const memory: Memory<unknown> = {
        get: (key) => {
          const entry = remembered.get(key);
          return entry && this.isFresh(entry.at, detector) ? entry.state : undefined;
        },
        set: (key, value) => remembered.set(key, { at: this.now, state: value }),
      };
      return { kind, detector, memory };
    });
  }

  see(call: Sighting, found: (kind: AnomalyKind, finding: Finding) => void): void {
    this.now = call.time;
    for (const { kind, detector, memory } of this.watching) {
      const finding = detector.see(call, memory);
      if (finding) found(kind, finding);
    }
  }

  snapshot(): ScanState {
    for (const { kind, detector } of this.watching) {
      for (const [key, { at }] of this.state[kind] ?? [])
        if (!this.isFresh(at, detector)) this.state[kind]?.delete(key);
    }
    return this.state;
  }

  private isFresh(at: number, { forgetAfterMs = 0 }: Detector<unknown>): boolean {
    return this.now - at <= forgetAfterMs;
  }
}
