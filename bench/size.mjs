// The size of a global install from the tarball. It asks the registry for Node 20's SQLite.
import { execFileSync } from 'node:child_process';
import { cpSync, lstatSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkLimit, figure, printTable, root, scratch } from './support/measure.mjs';

/** A file that has several names counts once. */
function readMegabytes(folder) {
  const stats = readdirSync(folder, { recursive: true }).map((name) => lstatSync(join(folder, name)));
  const sizes = new Map(stats.map(({ ino, size }) => [ino, size]));
  return [...sizes.values()].reduce((sum, size) => sum + size, 0) / 1e6;
}

// A copy without its scripts is packed, since `npm pack` would build again.
const { scripts, ...manifest } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const [copy, prefix] = [join(scratch, 'package'), join(scratch, 'global')];
for (const name of [...manifest.files, 'README.md'])
  cpSync(join(root, name), join(copy, name), { recursive: true });
writeFileSync(join(copy, 'package.json'), JSON.stringify(manifest));
const npm = (...args) => execFileSync('npm', [...args, '--silent'], { cwd: copy, encoding: 'utf8' }).trim();
const tarball = join(copy, npm('pack'));
npm('install', '--global', '--prefix', prefix, '--ignore-scripts', tarball);

// Compiling takes minutes, so the clone's own build of the same driver stands in for it, less the
// compiler's working files, which scripts/postinstall.mjs removes.
const installed = readMegabytes(prefix);
const withDriver =
  installed +
  lstatSync(join(root, 'node_modules/better-sqlite3-node20/build/Release/better_sqlite3.node')).size / 1e6;
printTable(
  ['What', 'Size'],
  [
    ['The tarball', `${figure(lstatSync(tarball).size / 1e6)} MB`],
    ['Installed without scripts, which is all that Node 22 and later need', `${figure(installed)} MB`],
    ["Installed with Node 20's SQLite", `${figure(withDriver)} MB`],
  ],
);
checkLimit("the install with Node 20's SQLite", withDriver, 50, ' MB');
