import { readFileSync, readlinkSync } from 'node:fs';
import { hostname, uptime } from 'node:os';
import { codeOf } from '../user-error.ts';

/** Enough to tell later, from another process, whether this one still runs. */
export interface ProcessMark {
  machine: string;
  pid: number;
  /** On Linux its start in clock ticks since boot, since pids are reused. Elsewhere the time of the mark. */
  since: number;
}

const onLinux = process.platform === 'linux';
const CLOCK_SLACK_MS = 60_000;

let machine: string | undefined;

/** Containers that share a store and a host name still have pids of their own. */
export function thisMachine(): string {
  try {
    machine ??= hostname() + (onLinux ? readlinkSync('/proc/self/ns/pid') : '');
  } catch {
    machine = hostname();
  }
  return machine;
}

export function linuxProcess(pid: number): { parent: number; since: number; zombie: boolean } | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return { zombie: fields[0] === 'Z', parent: Number(fields[1]), since: Number(fields[19]) };
  } catch {
    return undefined;
  }
}

export const markOfThisProcess = (): ProcessMark => ({
  machine: thisMachine(),
  pid: process.pid,
  since: linuxProcess(process.pid)?.since ?? Date.now(),
});

/** Undefined for a process of another machine. */
export function isRunning({ machine, pid, since }: ProcessMark): boolean | undefined {
  if (machine !== thisMachine()) return undefined;
  const found = linuxProcess(pid);
  if (found) return found.since === since && !found.zombie;
  if (!onLinux && since < Date.now() - uptime() * 1000 - CLOCK_SLACK_MS) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}
