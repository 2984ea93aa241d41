// Tells whether another process that uses the store is still running.
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname, uptime } from 'node:os';
import { errorCode } from './errors.ts';

/** Enough to tell later, from another process, whether this one still runs. */
export interface ProcessMark extends MachineId {
  pid: number;
  /** On Linux its start in clock ticks since boot, since pids are reused. Elsewhere the time of the mark. */
  since: number;
}

/** Says where a pid is valid. Either field can change while the other stays, so a match of one is enough. */
interface MachineId {
  /** Survives a reboot: the host name, and on Linux the pid namespace, which sets containers apart. */
  machine: string;
  /** Survives a new host name, which a laptop may get from every network that it joins. */
  pidSpace: string;
}

const onLinux = process.platform === 'linux';
const CLOCK_SLACK_MS = 60_000;

function readMachine(): MachineId {
  const name = hostname();
  // macOS has no pid namespaces, and a store is on a local disk.
  if (process.platform === 'darwin') return { machine: name, pidSpace: 'darwin' };
  try {
    const namespace = readlinkSync('/proc/self/ns/pid');
    const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').slice(0, 8);
    return { machine: name + namespace, pidSpace: `${boot}-${namespace}` };
  } catch {
    // Windows has no /proc, and takes a new name only when it restarts.
    return { machine: name, pidSpace: name };
  }
}

let machine: MachineId | undefined;

export function thisMachine(): MachineId {
  machine ??= readMachine();
  return machine;
}

export function linuxProcess(pid: number): { parent: number; since: number; zombie: boolean } | undefined {
  if (!onLinux) return undefined;
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return { zombie: fields[0] === 'Z', parent: Number(fields[1]), since: Number(fields[19]) };
  } catch {
    return undefined;
  }
}

export const markOfThisProcess = (): ProcessMark => ({
  ...thisMachine(),
  pid: process.pid,
  since: linuxProcess(process.pid)?.since ?? Date.now(),
});

/** Undefined for a process that cannot be seen from here, such as one in another container. */
export function isRunning({ machine, pidSpace, pid, since }: ProcessMark): boolean | undefined {
  if (machine !== thisMachine().machine && pidSpace !== thisMachine().pidSpace) return undefined;
  const found = linuxProcess(pid);
  if (found) return found.since === since && !found.zombie;
  if (!onLinux && since < Date.now() - uptime() * 1000 - CLOCK_SLACK_MS) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}
