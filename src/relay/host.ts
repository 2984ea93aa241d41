import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { linuxProcess, thisMachine } from '../log/processes.ts';
import type { Session } from '../record/session.ts';

export type Host = Pick<Session, 'host' | 'host_uncertain'>;

interface Ancestor {
  parent: number;
  since: string;
  argv: string[];
}

const MAX_ANCESTORS = 20;
// `disclaimer` is the helper through which Claude Desktop starts servers on macOS.
const LAUNCHER =
  /^-?(?:(?:ba|da|z|k|c|tc|fi|a)?sh|busybox|nu|pwsh|env|sudo|nohup|timeout|npm|npx|pnpm|pnpx|yarn|corepack|bunx|uvx?|pipx|volta(?:-shim)?|mise|asdf|direnv|op|doppler|disclaimer)$/;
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

function ancestor(pid: number): Ancestor | undefined {
  try {
    const found = linuxProcess(pid);
    if (found)
      return {
        ...found,
        since: `${found.since}`,
        argv: readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0'),
      };
    if (process.platform === 'win32') return undefined;
    const options = { encoding: 'utf8', env: { LC_ALL: 'C', TZ: 'UTC' }, stdio: 'pipe' } as const;
    const line = execFileSync('/bin/ps', ['-o', 'ppid=,lstart=,args=', '-p', `${pid}`], options);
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

/** The client: the nearest process, from `pid` upwards, that is no shell or package launcher. */
export function findHost(pid: number): Host {
  for (let at = pid, steps = 0; steps < MAX_ANCESTORS; steps++) {
    const found = ancestor(at);
    if (!found) break;
    if (!isLauncher(found.argv)) return { host: `${thisMachine()}/${at}/${found.since}` };
    at = found.parent;
  }
  return { host: `${thisMachine()}/${pid}`, host_uncertain: true };
}
