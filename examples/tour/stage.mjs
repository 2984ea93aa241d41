// What the stories share: a scratch home, real servers, and a way to run a command and show its output.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const root = resolve(import.meta.dirname, '../..');
const cli = join(root, 'dist/cli.cjs');

/** A config entry for one of the reference servers. */
export const realServer = (name, args = [], env = undefined) => ({
  command: process.execPath,
  args: [join(root, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`), ...args],
  env,
});

export const say = (text) => console.log(`\n# ${text}`);

export const lastParagraph = (text) => `…\n${text.trimEnd().split('\n\n').at(-1)}`;

/** Tells a story in a home of its own, which is removed afterwards. */
export async function inScratchHome(story) {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'mcp-attrib-')));
  // Nothing else is inherited, so no command can find a real client's files.
  const env = {
    PATH: process.env.PATH,
    HOME: cwd,
    USERPROFILE: cwd,
    TZ: process.env.TZ,
    SystemRoot: process.env.SystemRoot,
  };
  const quietly = (line) =>
    spawnSync(process.execPath, [cli, ...line.split(' ')], { cwd, env, encoding: 'utf8' });

  /** Runs the command as a user would, shows the part of its output that `pick` picks, and checks its exit code. */
  function run(line, { exit = 0, pick = (text) => text } = {}) {
    const { status, stdout, stderr } = quietly(line);
    console.log(
      `\n$ mcp-attrib ${line}\n${pick(stdout + stderr).trimEnd()}${status ? `\n(exit ${status})` : ''}`,
    );
    if (status !== exit) throw new Error(`mcp-attrib ${line} exited ${status}, not ${exit}`);
  }

  try {
    await story({ cwd, env, run, quietly });
  } finally {
    rmSync(cwd, { recursive: true, force: true, maxRetries: 5 });
  }
}
