// The sandbox. Left alone, a real client calls home and reads the user's files, so it runs nowhere else.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

const SYSTEM = ['/usr', '/etc/passwd', '/etc/group', '/etc/hosts', '/etc/alternatives'];

export interface Sandbox {
  /** The one writable folder. Its `tmp` is the sandbox's `/tmp`. */
  folder: string;
  readable: string[];
  cwd: string;
  /** The whole environment. Nothing is inherited. */
  env: Record<string, string>;
}

export interface Output {
  status: number | null;
  stdout: string;
  stderr: string;
}

/** Runs a command with no network but a loopback of its own. Whatever it started ends with it. */
export async function runSandboxed(sandbox: Sandbox, command: string[], timeout: number): Promise<Output> {
  const { folder, readable, cwd, env } = sandbox;
  const options = [
    ['--unshare-net', '--unshare-pid', '--unshare-ipc', '--die-with-parent', '--clearenv'],
    ['--proc', '/proc', '--dev', '/dev', '--bind', join(folder, 'tmp'), '/tmp'],
    ...['bin', 'sbin', 'lib', 'lib64'].map((name) => ['--symlink', `usr/${name}`, `/${name}`]),
    ...[...SYSTEM, ...readable].map((path) => ['--ro-bind-try', path, path]),
    ['--bind', folder, folder, '--chdir', cwd],
    ...Object.entries(env).map((variable) => ['--setenv', ...variable]),
  ];
  const child = spawn('bwrap', [...options.flat(), '--', ...command], {
    stdio: ['ignore', 'pipe', 'pipe'],
    env: { PATH: process.env.PATH },
    timeout,
  });
  const exit = once(child, 'close').catch((cause) => {
    throw new Error('These tests need Linux and bubblewrap. On Debian: apt-get install bubblewrap', {
      cause,
    });
  });
  const [[status], stdout, stderr] = await Promise.all([exit, text(child.stdout), text(child.stderr)]);
  return { status, stdout, stderr };
}
