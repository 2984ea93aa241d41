import { earlierOf } from '../../base/times.ts';
import type { Batch } from './batch.ts';

/**
 * Works out from when on grouping has changed what a call is. Most matches that are undone are then made again,
 * and those change no verdict.
 */
export class ChangedMatches {
  /** By `seq`: what an observation was matched to at first, and the earliest time in the calls that it has been in. */
  private readonly changes = new Map<number, { was: number | null; ts: string }>();

  /** Calls from `staleSince` on are analysed again anyway. */
  constructor(private readonly staleSince: string) {}

  noteAll({ bySeq }: Batch): void {
    for (const { seq, saved, matched_to, ofSameCall } of bySeq.values()) {
      if (saved.matched_to === matched_to) continue;
      const { was, ts } = this.changes.get(seq) ?? { was: saved.matched_to, ts: this.staleSince };
      const touched = ofSameCall.concat(bySeq.get(saved.matched_to ?? seq)?.ofSameCall ?? []);
      const earliest = touched.reduce((least, one) => earlierOf(least, one.ts), ts);
      if (was === matched_to) this.changes.delete(seq);
      else if (earliest < this.staleSince) this.changes.set(seq, { was, ts: earliest });
    }
  }

  earliest(): string {
    return [...this.changes.values()].reduce((least, { ts }) => earlierOf(least, ts), this.staleSince);
  }
}
