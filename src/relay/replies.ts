import type { Overlong } from './framing.ts';

const BURST_MS = 2;
const MAX_WAITING = 64;
const MAX_WAITING_LINE_BYTES = 65_536;

/**
 * Reads the lines that a server's client already has. Normally that happens at once, while the client thinks.
 * In a burst it would hold up the next call, so there they are read together, within two milliseconds.
 */
export class Replies {
  private waiting: { line: Buffer | Overlong; at: number }[] = [];
  private lastAt = Number.NEGATIVE_INFINITY;
  private timer?: NodeJS.Timeout;

  constructor(private readonly read: (line: Buffer | Overlong, at: number) => void) {}

  add(line: Buffer | Overlong): void {
    const at = performance.now();
    const canWait =
      at - this.lastAt < BURST_MS && Buffer.isBuffer(line) && line.length <= MAX_WAITING_LINE_BYTES;
    this.lastAt = at;
    if (this.waiting.push({ line, at }) >= MAX_WAITING || !canWait) this.flush();
    else this.timer ??= setTimeout(() => this.flush(), BURST_MS);
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    for (const { line, at } of this.waiting.splice(0)) this.read(line, at);
  }
}
