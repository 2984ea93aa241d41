import type { Detection, Detector, Memory, ScannedCall, Slot } from './detector.ts';
import { ANOMALY_KINDS, type AnomalyKind, anomalyOf } from './index.ts';

type Slots = Map<string, Slot<unknown> & { expires: number }>;

/** All that the detectors remember. Saved now and then, it lets a scan resume where it was. */
export type ScanState = Partial<Record<AnomalyKind, Slots>>;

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

  see(call: ScannedCall, found: (kind: AnomalyKind, finding: Detection) => void): void {
    this.now = Date.parse(call.ts);
    for (const { kind, detector, memory } of this.watching) {
      const finding = detector.see(call, memory);
      if (finding) found(kind, finding);
    }
  }

  snapshot(): ScanState {
    for (const slots of Object.values(this.state))
      for (const [key, { expires }] of slots) if (this.now > expires) slots.delete(key);
    return this.state;
  }

  private memoryIn(slots: Slots, forgetAfterMs: number): Memory<unknown> {
    return (key) => {
      let slot = slots.get(key);
      if (!slot || this.now > slot.expires) {
        slot = { state: undefined, expires: 0 };
        slots.set(key, slot);
      }
      slot.expires = this.now + forgetAfterMs;
      return slot;
    };
  }
}
