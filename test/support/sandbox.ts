import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

export const root = resolve(import.meta.dirname, '../..');
export const cli = join(root, 'dist/cli.cjs');
export const realServer = (name) =>
  join(root, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);

export const jsonLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export const filesUnder = (dir) =>
  existsSync(dir)
    ? readdirSync(dir, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => join(entry.parentPath, entry.name))
        .sort()
    : [];

/** An empty home with a project folder in it, and the built command pointed at both. */
export function sandbox() {
  const home = mkdtempSync(join(homedir(), 'home-'));
  const cwd = join(home, 'project');
  const store = join(home, '.mcp-attrib');
  const env = { PATH: process.env.PATH, HOME: home, USERPROFILE: home, TZ: 'UTC' };
  mkdirSync(cwd);

  const run = (args, options = {}) =>
    spawnSync(process.execPath, [cli, ...args], {
      cwd,
      encoding: 'utf8',
      maxBuffer: 1 << 28,
      timeout: 100_000,
      ...options,
      env: { ...env, ...options.env },
    });
  const succeed = (args) => {
    const { status, stdout, stderr } = run(args);
    if (status !== 0) throw new Error(`${args.join(' ')} exited ${status}: ${stderr}`);
    return stdout;
  };
  const read = (dir) => filesUnder(join(store, dir)).map((file) => readFileSync(file, 'utf8'));

  return {
    home,
    cwd,
    store,
    env,
    run,
    report: (...args) => JSON.parse(succeed(['report', '--json', ...args])),
    calls: (...args) => jsonLines(succeed(['calls', '--json', ...args])),
    /** The lines of one of the store's folders, read without the product. */
    logged: (dir = 'calls') => read(dir).flatMap(jsonLines),
    /** Everything in the store as one text, for checking that a secret reached no file. */
    storeText: () => read('.').join('\n'),
    write(path, content) {
      const file = resolve(home, path);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(
        file,
        typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content),
      );
      return file;
    },
  };
}
