// Finds the client that started this wrapper. Wrappers with the same one are peers.
import { readFileSync } from 'node:fs';
import { linuxProcess, thisMachine } from '../../base/processes.ts';
import type { Session } from '../../model/session.ts';
import { listWindowsProcesses } from './windows-processes.ts';

export type Host = Pick<Session, 'host' | 'host_uncertain'>;

interface Ancestor {
  parent: number;
  /** Pids are reused, so its start is part of its name. It is not known on Windows. */
  since?: string;
  argv: string[];
}

const MAX_ANCESTORS = 20;
// `disclaimer` is the helper through which Claude Desktop starts servers on macOS.
const LAUNCHER =
  /^-?(?:(?:ba|da|z|k|c|tc|fi|a)?sh|busybox|nu|cmd|pwsh|powershell|env|sudo|nohup|timeout|npm|npx|pnpm|pnpx|yarn|corepack|bunx|uvx?|pipx|volta(?:-shim)?|mise|asdf|direnv|op|doppler|disclaimer)$/;
const LAUNCHER_SCRIPT = /^(?:np[mx](?:-cli)?|pnp[mx]|yarn|corepack|dotenv|cross-env)(?:\.[cm]?js)?$/;

const fileName = (path = '') => path.slice(path.lastIndexOf('/') + 1);

export function isLauncher([program = '', script]: string[]): boolean {
  // npm overwrites its arguments with one title, such as "npm exec server".
  const names = [fileName(program), fileName(program.split(' ')[0])];
  return (
    names.some((name) => LAUNCHER.test(name)) ||
    (names[0] === 'node' && LAUNCHER_SCRIPT.test(fileName(script)))
  );
}

function unixProcess(pid: number): Ancestor | undefined {
  try {
    const found = linuxProcess(pid);
    if (found)
      return {
        ...found,
        since: `${found.since}`,
        argv: readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0'),
      };
    const options = { encoding: 'utf8', env: { LC_ALL: 'C', TZ: 'UTC' }, stdio: 'pipe' } as const;
    const line = process
      .getBuiltinModule('node:child_process')
      .execFileSync('/bin/ps', ['-o', 'ppid=,lstart=,args=', '-p', `${pid}`], options);
    const [parent, ...words] = line.trim().split(/\s+/);
    return {
      parent: Number(parent),
      since: `${Date.parse(`${words.slice(0, 5).join(' ')} UTC`)}`,
      argv: words.slice(5),
    };
  } catch {
    return undefined;
  }
}

export const namedHost = (group: string): Host => ({ host: `group:${group}` });

/** Listing the processes is slow, so it is done only behind cmd.exe, which sets `PROMPT` for all that it starts. */
function windowsLookup(first: number): (pid: number) => Ancestor | undefined {
  if (first === process.pid || process.env.PROMPT === undefined) return () => ({ parent: 0, argv: [] });
  const processes = listWindowsProcesses();
  return (pid) => processes.get(pid);
}

/** The client: the nearest process, from `pid` upwards, that is no shell or package launcher. */
export function readHost(pid: number): Host {
  const lookUp = process.platform === 'win32' ? windowsLookup(pid) : unixProcess;
  const { pidSpace } = thisMachine();
  for (let at = pid, steps = 0; steps < MAX_ANCESTORS; steps++) {
    const found = lookUp(at);
    if (!found) break;
    if (!isLauncher(found.argv)) return { host: [pidSpace, at, found.since].filter(Boolean).join('/') };
    at = found.parent;
  }
  return { host: `${pidSpace}/${pid}`, host_uncertain: true };
}
