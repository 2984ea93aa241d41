// Bundles src/ and the libraries that it uses into dist/. With --no-types it leaves out the library's
// declarations, which are slow.
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';
import { readDatasetteMetadata } from './datasette.mjs';
import { readLicenceNotices } from './licences.mjs';

const root = join(import.meta.dirname, '..');
const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const common = { absWorkingDir: root, bundle: true, outdir: 'dist', logLevel: 'warning', metafile: true };
const define = { PACKAGE_VERSION: JSON.stringify(version) };
// The `main` of jsonc-parser is a UMD module, which cannot be bundled.
const forNode = { ...common, platform: 'node', target: 'node20', mainFields: ['module', 'main'], define };
const asCommonJs = { ...forNode, format: 'cjs', outExtension: { '.js': '.cjs' } };

// What a stdio wrapper never needs stays out of its bundle and is imported on demand.
const onDemand = { commands: 'src/cli/main.ts', remote: 'src/capture/wire/remote.ts' };
// One CommonJS file starts faster than any ES module. A wrapper starts for every server, and a hook for every call.
const forRelay = { relay: 'src/cli/relay.ts' };
const forHook = { hook: 'src/capture/hooks/hook.ts', 'hook-configs': 'src/capture/hooks/read-configs.ts' };
const leaveOutOnDemand = {
  name: 'leave-out-on-demand',
  setup(bundler) {
    for (const [name, source] of Object.entries({ ...onDemand, ...forRelay, ...forHook })) {
      const filter = new RegExp(`/${basename(source)}$`);
      const path = `./${name}.${name in onDemand ? 'js' : 'cjs'}`;
      bundler.onResolve({ filter }, ({ kind }) => (kind === 'entry-point' ? null : { path, external: true }));
    }
  },
};

// jsonc-parser fills tables for its formatter as it loads, and nothing here uses that.
const dropJsonFormatter = {
  name: 'drop-json-formatter',
  setup(bundler) {
    bundler.onResolve({ filter: /\/string-intern$/ }, ({ path, resolveDir }) => ({
      path: join(resolveDir, `${path}.js`),
      sideEffects: false,
    }));
  },
};

/** What `loadVendored` can load. */
const vendored = {
  ajv: 'ajv',
  'ajv-2020': 'ajv/dist/2020.js',
  'cross-spawn': 'cross-spawn',
  toml: '@decimalturn/toml-patch',
  undici: 'undici',
  yaml: 'yaml',
};

rmSync(join(root, 'dist'), { recursive: true, force: true });
const bundles = await Promise.all([
  build({
    ...asCommonJs,
    entryPoints: { cli: 'src/cli/bin.ts', ...forRelay, ...forHook },
    plugins: [leaveOutOnDemand, dropJsonFormatter],
    minify: true,
    lineLimit: 200,
    define: { ...define, 'import.meta.dirname': '__dirname' },
  }),
  build({
    ...forNode,
    entryPoints: onDemand,
    format: 'esm',
    splitting: true,
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    // Bundled CommonJS libraries call `require` for Node's own modules.
    banner: {
      js: "import nodeModule from 'node:module'; const require = nodeModule.createRequire(import.meta.url);",
    },
  }),
  build({ ...forNode, entryPoints: { index: 'src/capture/library/index.ts' }, format: 'esm' }),
  build({ ...asCommonJs, entryPoints: vendored, outdir: 'dist/vendor', minify: true }),
  build({
    ...common,
    entryPoints: ['src/views/browser/*.entry.ts'],
    outdir: 'dist/browser',
    format: 'iife',
    minify: true,
  }),
]);

// The driver is copied, since it finds its binaries by its own path. As a dependency it would also bring 10 MB of C.
const sqliteFiles = ['package.json', 'lib', 'prebuilds'].map((name) => `node_modules/better-sqlite3/${name}`);
for (const file of sqliteFiles) {
  cpSync(join(root, file), join(root, file.replace('node_modules', 'dist/vendor')), { recursive: true });
}

const inputs = [...sqliteFiles, ...bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs))];
writeFileSync(join(root, 'dist/BUNDLED-LICENSES.md'), readLicenceNotices(root, inputs));
writeFileSync(join(root, 'dist/datasette.json'), JSON.stringify(readDatasetteMetadata(root), null, 2));

if (!process.argv.includes('--no-types')) {
  const tsc = join(root, 'node_modules/typescript/bin/tsc');
  execFileSync(process.execPath, [tsc, '-p', 'tsconfig.types.json'], { cwd: root, stdio: 'inherit' });
}
