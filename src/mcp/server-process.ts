import { type ChildProcessByStdio, spawn, spawnSync } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadVendored } from '../base/package.ts';

const onWindows = process.platform === 'win32';
const KILL_AFTER_MS = 1500;
const POLL_MS = 20;

// The last `read` returns when the wrapper's end of the pipe closes, which happens however the wrapper dies.
// It ignores signals, since a client that exits may send one to every process below its servers.
const WATCHDOG = `
  trap '' HUP INT TERM
  read -r file; read -r _
  [ -f "$file" ] && echo >> "$file"
  kill -TERM "-$0" && sleep 1 && kill -KILL "-$0"`;

/** By default a server gets this process's own. */
interface SpawnSettings {
  env?: NodeJS.ProcessEnv;
  cwd?: string;
  stderr?: 'inherit' | 'pipe';
}

/** A server in a process group of its own, so that it and all it starts can be ended together. */
export class ServerProcess {
  readonly child: ChildProcessByStdio<Writable, Readable, Readable | null>;
  private readonly watchdog?: ReturnType<typeof spawn>;
  private stopping?: Promise<void>;

  constructor([command = '', ...args]: string[], { env, cwd, stderr = 'inherit' }: SpawnSettings = {}) {
    // Only Windows needs the library, to find `.cmd` launchers and quote for them.
    const start = onWindows ? loadVendored<typeof spawn>('cross-spawn') : spawn;
    this.child = start(command, args, {
      env,
      cwd,
      stdio: ['pipe', 'pipe', stderr],
      detached: !onWindows,
      windowsHide: true,
    }) as ServerProcess['child'];
    if (onWindows || !this.child.pid) return;
    this.watchdog = spawn('/bin/sh', ['-c', WATCHDOG, `${this.child.pid}`], {
      stdio: ['pipe', 'ignore', 'ignore'],
      detached: true,
      env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}` },
    }).on('error', () => {});
  }

  /** Has the watchdog add a newline to `file` if this process is killed, which records when that was. */
  markOnDeath(file: string): void {
    this.watchdog?.stdin?.on('error', () => {}).write(`${file.replaceAll('\n', '')}\n`);
  }

  /** Asks the whole group to end, kills what is left after a grace period, and resolves once it is gone. */
  stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    this.stopping ??= (async () => {
      const deadline = performance.now() + KILL_AFTER_MS;
      for (let left = this.signal(signal); left; left = this.signal(0)) {
        if (performance.now() > deadline) {
          this.signal('SIGKILL');
          break;
        }
        await sleep(POLL_MS);
      }
      this.watchdog?.kill('SIGKILL');
    })();
    return this.stopping;
  }

  /** Returns whether any process of the group was there to get it. */
  private signal(signal: NodeJS.Signals | 0): boolean {
    const { pid, exitCode } = this.child;
    if (!pid) return false;
    if (onWindows) {
      // Windows has neither groups nor signals, and a pid that has exited may be another's by now.
      if (exitCode === null) spawnSync('taskkill', ['/pid', `${pid}`, '/T', '/F'], { windowsHide: true });
      return false;
    }
    try {
      return process.kill(-pid, signal);
    } catch {
      return false;
    }
  }
}
