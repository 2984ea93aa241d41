import type { Line, Overlong } from './framing.ts';

// No model keeps up a pace of replies this close together, but a script does.
const BURST_GAP_MS = 2;
const HASTY = 100;
// A timer that is due before the kernel's next tick slows every wait for input.
const MAX_WAIT_MS = 20;
const MAX_WAITING = 64;
const MAX_WAITING_LINE_BYTES = 65_536;

/**
 * Reads the lines that a server's client already has. Normally that happens at once, while the client thinks.
 * In a burst it would hold up the next call, so there they are read together, a little later.
 */
export class Replies {
  private readonly waiting: { line: Line | Overlong; at: number }[] = [];
  private lastAt = 0;
  /** Rises with each quick reply and falls with each slow one. */
  private haste = 0;
  private timer?: NodeJS.Timeout;

  constructor(private readonly read: (line: Line | Overlong, at: number) => void) {}

  add(line: Line | Overlong): void {
    const at = performance.now();
    const isQuick = at - this.lastAt < BURST_GAP_MS;
    this.haste = isQuick ? Math.min(this.haste + 1, 2 * HASTY) : Math.max(this.haste - 1, 0);
    this.lastAt = at;
    const isSmall =
      typeof line === 'string' || (Buffer.isBuffer(line) && line.length <= MAX_WAITING_LINE_BYTES);
    const canWait = isQuick && this.haste > HASTY && isSmall;
    if (this.waiting.push({ line, at }) >= MAX_WAITING || !canWait) this.flush();
    else this.timer ??= setTimeout(() => this.flush(), MAX_WAIT_MS);
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    for (const { line, at } of this.waiting.splice(0)) this.read(line, at);
  }
}
