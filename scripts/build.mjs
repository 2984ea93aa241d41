// Bundles src/ into dist/. With --no-types it leaves out the library's declarations, which are slow.
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';

const root = join(import.meta.dirname, '..');
const { version, dependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const common = { absWorkingDir: root, bundle: true, outdir: 'dist', logLevel: 'warning' };
// The wrapper and the library need these two. Bundled, they cost no search of node_modules at each start.
const licenceFiles = { valibot: 'LICENSE.md', 'jsonc-parser': 'LICENSE.md' };
const external = Object.keys(dependencies).filter((name) => !(name in licenceFiles));
// The `main` of jsonc-parser is a UMD module, which cannot be bundled.
const forNode = { ...common, platform: 'node', target: 'node20', external, mainFields: ['module', 'main'] };
const define = { PACKAGE_VERSION: JSON.stringify(version) };

// What a stdio wrapper never needs stays out of its bundle and is imported on demand.
const onDemand = { commands: 'cli/main.ts', remote: 'capture/wire/remote.ts' };
const leaveOutOnDemand = {
  name: 'leave-out-on-demand',
  setup(bundler) {
    for (const [name, source] of Object.entries(onDemand)) {
      const filter = new RegExp(`/${basename(source)}$`);
      bundler.onResolve({ filter }, () => ({ path: `./${name}.js`, external: true }));
    }
  },
};

rmSync(join(root, 'dist'), { recursive: true, force: true });
await Promise.all([
  // One CommonJS file starts faster than any ES module, and the wrapper starts once per server.
  build({
    ...forNode,
    entryPoints: { cli: 'src/cli/bin.ts' },
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    plugins: [leaveOutOnDemand],
    define: { ...define, 'import.meta.dirname': '__dirname' },
  }),
  build({
    ...forNode,
    entryPoints: Object.entries({ ...onDemand, index: 'capture/library/index.ts' }).map(([out, file]) => ({
      in: `src/${file}`,
      out,
    })),
    format: 'esm',
    splitting: true,
    define,
  }),
  build({
    ...common,
    entryPoints: ['src/views/browser/*.entry.ts'],
    outdir: 'dist/browser',
    format: 'iife',
    minify: true,
  }),
]);

const licences = Object.entries(licenceFiles).map(
  ([name, file]) => `# ${name}\n\n${readFileSync(join(root, 'node_modules', name, file), 'utf8')}`,
);
writeFileSync(join(root, 'dist/BUNDLED-LICENSES.md'), licences.join('\n'));

if (!process.argv.includes('--no-types')) {
  const tsc = join(root, 'node_modules/typescript/bin/tsc');
  execFileSync(process.execPath, [tsc, '-p', 'tsconfig.types.json'], { cwd: root, stdio: 'inherit' });
}
