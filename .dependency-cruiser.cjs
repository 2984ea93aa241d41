// The direction in which code may depend. docs/architecture.md gives the reasons.

/** What each folder of src/ may import, beside base/ and model/. cli/ may import anything. */
const MAY_IMPORT = {
  model: [],
  store: [],
  configs: [],
  analysis: [],
  mcp: ['store'],
  capture: ['store', 'mcp', 'configs', 'analysis'],
  setup: ['store', 'mcp', 'configs', 'analysis'],
  index: ['store', 'analysis'],
  reports: ['index', 'analysis'],
  views: ['reports', 'setup'],
  outlets: ['reports', 'views', 'store'],
};

const inFolders = (...folders) => `^src/(${folders.join('|')})/`;
const forbid = (name, from, to, more) => ({ name, severity: 'error', from, to, ...more });

module.exports = {
  forbidden: [
    forbid('no-cycle-of-files', {}, { circular: true }),
    forbid('no-cycle-of-folders', { path: '^src/' }, { circular: true }, { scope: 'folder' }),
    forbid('base-imports-nothing', { path: inFolders('base') }, { path: '^src/(?!base/)' }),
    ...Object.entries(MAY_IMPORT).map(([folder, others]) =>
      forbid(
        `${folder}-imports-downward`,
        { path: inFolders(folder) },
        { path: '^src/', pathNot: inFolders('base', 'model', folder, ...others) },
      ),
    ),
    forbid(
      'views-take-only-types-from-setup',
      { path: inFolders('views') },
      { path: inFolders('setup'), dependencyTypesNot: ['type-only'] },
    ),
    // This follows imports to their end, so I/O cannot come in by way of base/ either.
    forbid(
      'no-io-in-model-or-analysis',
      { path: inFolders('model', 'analysis') },
      { path: '^(?!src/|node_modules/|(node:)?(crypto|util)$)', reachable: true },
    ),
  ],
  options: {
    tsPreCompilationDeps: true,
    doNotFollow: { path: 'node_modules' },
    preserveSymlinks: true,
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'require', 'node', 'types'],
    },
  },
};
