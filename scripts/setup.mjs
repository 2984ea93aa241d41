// Makes a fresh clone runnable: installs the dependencies if they are missing, then builds.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');

if (existsSync(join(root, 'node_modules/esbuild'))) {
  await import('./build.mjs');
} else {
  console.error('Installing the dependencies. This takes a few minutes if SQLite has to be compiled.');
  // A global install from a git URL passes its own settings down, and they would send the tools elsewhere.
  const inherited = /^npm_config_(global|prefix|location|dry_run)$/i;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name)));
  // `npm ci` ends by running this script again as `prepare`, which builds. Its talk goes to stderr
  // because `npm pack` prints the tarball's name on stdout.
  // Its warnings are about the tools that only development uses, and would bury what was asked for.
  execSync('npm ci --include=dev --loglevel=error', { cwd: root, env, stdio: ['ignore', 2, 2] });
}
