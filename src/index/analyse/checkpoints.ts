import { deserialize, serialize } from 'node:v8';
import { Scanner } from '../../analysis/anomalies/scanner.ts';
import { MIN_TIME } from '../../base/times.ts';
import type { Index } from '../connection.ts';

// New calls are nearly always recent, so older checkpoints are thinned out.
const RECENT = 4;
const KEEP_EVERY = 16;

interface CheckpointRow {
  checkpoint: number;
  ts: string;
  seq: number;
  state?: Buffer;
}

/** Saves what the detectors remember now and then, so that new calls need not be scanned from the start. */
export class Checkpoints {
  last: CheckpointRow;
  readonly scanner: Scanner;

  /** Goes back to the last checkpoint before `ts`, and forgets what was found after it. */
  constructor(
    private readonly index: Index,
    ts: string,
  ) {
    const saved = index.get<CheckpointRow>(
      'SELECT * FROM checkpoints WHERE ts < ? ORDER BY checkpoint DESC LIMIT 1',
      ts,
    );
    this.last = saved ?? { checkpoint: 0, ts: MIN_TIME, seq: 0 };
    this.scanner = new Scanner(saved?.state && deserialize(saved.state));
    index.run('DELETE FROM checkpoints WHERE checkpoint > ?', this.last.checkpoint);
    index.run('DELETE FROM findings WHERE checkpoint >= ?', this.last.checkpoint);
  }

  /** Saves the state just after the call with this time and `seq`. */
  save(ts: string, seq: number): void {
    const checkpoint = this.last.checkpoint + 1;
    this.last = { checkpoint, ts, seq };
    this.index.run(
      'INSERT INTO checkpoints VALUES (?, ?, ?, ?)',
      checkpoint,
      ts,
      seq,
      serialize(this.scanner.snapshot()),
    );
    const old = checkpoint - RECENT;
    if (old % KEEP_EVERY !== 0) this.index.run('DELETE FROM checkpoints WHERE checkpoint = ?', old);
  }
}
