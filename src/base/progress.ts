const QUIET_MS = 1000;
const BAR_WIDTH = 30;

export interface Progress {
  update(label: string, fraction: number): void;
  done(): void;
}

/** A bar on stderr that appears only once the work has proved long. Off a terminal it is a rare line. */
export function progressBar(): Progress {
  const onTerminal = process.stderr.isTTY;
  let nextAt = performance.now() + (onTerminal ? QUIET_MS / 4 : 2 * QUIET_MS);
  let drawn = false;
  return {
    update(label, fraction) {
      if (performance.now() < nextAt) return;
      nextAt = performance.now() + (onTerminal ? 100 : 5000);
      const share = Math.min(1, Math.max(0, fraction || 0));
      const percent = `${Math.floor(share * 100)}%`;
      const bar = '█'.repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '░');
      process.stderr.write(onTerminal ? `\r\x1b[K${label} ${bar} ${percent}` : `${label} ${percent}\n`);
      drawn = onTerminal;
    },
    done() {
      if (drawn) process.stderr.write('\r\x1b[K');
      drawn = false;
    },
  };
}
