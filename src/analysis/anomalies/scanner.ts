import type { Detection, Detector, Memory, Sighting, Slot } from './detector.ts';
import { ANOMALY_KINDS, type AnomalyKind, anomalyOf } from './index.ts';

type Scopes = Map<string, Map<string | number, Slot<unknown> & { at: number }>>;

/** All that the detectors remember. Saved now and then, it lets a scan resume where it was. */
export type ScanState = Partial<Record<AnomalyKind, Scopes>>;

/** Shows calls to every detector. Memory runs on the calls' own times, so a resumed scan equals a whole one. */
export class Scanner {
  private now = 0;
  private readonly watching: { kind: AnomalyKind; detector: Detector<unknown>; memory: Memory<unknown> }[];

  constructor(private readonly state: ScanState = {}) {
    this.watching = ANOMALY_KINDS.flatMap((kind) => {
      const { detector } = anomalyOf(kind);
      state[kind] ??= new Map();
      return detector
        ? { kind, detector, memory: this.memoryIn(state[kind], detector.forgetAfterMs ?? 0) }
        : [];
    });
  }

  see(call: Sighting, found: (kind: AnomalyKind, finding: Detection) => void): void {
    this.now = call.time;
    for (const { kind, detector, memory } of this.watching) {
      const finding = detector.see(call, memory);
      if (finding) found(kind, finding);
    }
  }

  snapshot(): ScanState {
    for (const { kind, detector } of this.watching) {
      for (const [scope, slots] of this.state[kind] ?? []) {
        for (const [key, { at }] of slots)
          if (this.now - at > (detector.forgetAfterMs ?? 0)) slots.delete(key);
        if (slots.size === 0) this.state[kind]?.delete(scope);
      }
    }
    return this.state;
  }

  private memoryIn(scopes: Scopes, forgetAfterMs: number): Memory<unknown> {
    return (scope, key = 0) => {
      let slot = scopes.get(scope)?.get(key);
      if (!slot || this.now - slot.at > forgetAfterMs) {
        slot = { state: undefined, at: this.now };
        scopes.set(scope, (scopes.get(scope) ?? new Map()).set(key, slot));
      }
      slot.at = this.now;
      return slot;
    };
  }
}
