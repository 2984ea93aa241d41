// Runs the Windows build of Node under wine, in a prefix (wine's C: drive) that is made for one test file.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  closeSync,
  cpSync,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { cache } from '../support/packages.ts';

const NODE_VERSION = '22.22.2';
// The space is on purpose. It is where Node's installer puts it, and what breaks careless quoting.
const NODE_IN_PREFIX = 'drive_c/Program Files/nodejs/node.exe';

function findProgram(names, advice) {
  // Debian's wine64 is not on the PATH.
  const folders = ['/usr/lib/wine', ...process.env.PATH.split(delimiter)];
  const found = folders.flatMap((folder) => names.map((name) => join(folder, name))).find(existsSync);
  if (!found) throw new Error(`These tests need ${names[0]}, which was not found. ${advice}`);
  return found;
}

/** Downloads conda-forge's build once, and returns the path of its node.exe. */
function installWindowsNode() {
  const node = join(cache, `node-${NODE_VERSION}-windows.exe`);
  if (existsSync(node)) return node;
  const micromamba = findProgram(['micromamba'], `Install it, or save a 64-bit Windows node.exe as ${node}.`);
  const folder = join(homedir(), 'conda');
  const channel = ['--override-channels', '--channel', 'conda-forge', '--platform', 'win-64'];
  execFileSync(
    micromamba,
    ['create', '--yes', '--quiet', '--prefix', folder, ...channel, `nodejs=${NODE_VERSION}`],
    {
      stdio: 'pipe',
    },
  );
  // The file gets its name last, so that an interrupted copy is never taken for a whole one.
  mkdirSync(cache, { recursive: true });
  cpSync(join(folder, 'node.exe'), `${node}.partial`);
  renameSync(`${node}.partial`, node);
  return node;
}

export function startWine() {
  const wine = findProgram(['wine64', 'wine'], 'On Debian or Ubuntu, run: apt-get install wine64');
  const node = installWindowsNode();
  const prefix = join(homedir(), 'wine');
  const env = {
    PATH: process.env.PATH,
    HOME: homedir(),
    WINEPREFIX: prefix,
    WINEDEBUG: '-all',
    // Wine would offer to download .NET and a browser engine.
    WINEDLLOVERRIDES: 'mscoree,mshtml=',
    // Wine 8 says that it is Windows 7, on which Node refuses to start.
    NODE_SKIP_PLATFORM_CHECK: '1',
  };
  execFileSync(wine, ['wineboot', '--init'], { env, stdio: 'ignore' });
  cpSync(node, join(prefix, NODE_IN_PREFIX));

  return {
    /** Runs a script. Its streams are files, since Node under wine cannot open a pipe that Linux made. */
    async run(script, ...args) {
      const [input, output] = [join(prefix, 'input'), join(prefix, 'output')];
      writeFileSync(input, '');
      const [reading, writing] = [openSync(input, 'r'), openSync(output, 'w')];
      const words = [join(prefix, NODE_IN_PREFIX), `Z:${script}`, ...args];
      const [status] = await once(spawn(wine, words, { env, stdio: [reading, writing, writing] }), 'exit');
      for (const fd of [reading, writing]) closeSync(fd);
      return { status, output: readFileSync(output, 'utf8') };
    },
    /** Ends the processes of this prefix, and of no other. */
    stop: () => spawnSync(join(dirname(wine), 'wineserver'), ['--kill'], { env }),
  };
}
