// What the simulated user works on. Each domain has two real servers that share tool names, and one that
// is configured twice. A job names a place (a repo, folder, table or topic) and an item in it.
// A server is [its key in the config, its name in catalogs.jsonl].

const FILES = ['README.md', 'package.json', 'src/index.ts', 'docs/setup.md', 'Makefile', 'src/api.ts'];
const fileOf = (item) => FILES[item] ?? `src/module-${item}.ts`;
const error = (text) => ({ text, isError: true, fruitless: true });
const nothing = (text) => ({ text, fruitless: true });

const repoOf = (catalog, place) => {
  const [owner, repo] = place.split('/');
  return catalog === 'gitlab' ? { project_id: place } : { owner, repo };
};

const forge = {
  rivals: [
    ['github', 'github-reference'],
    ['gitlab', 'gitlab'],
  ],
  twins: [
    ['github-work', 'github-reference'],
    ['github-personal', 'github-reference'],
  ],
  places: [
    ['acme/billing', 'acme/web', 'acme/infra', 'acme/mobile'],
    ['kim/dotfiles', 'kim/blog', 'kim/chess', 'kim/recipes'],
  ],
  shared: ['oss/parser', 'oss/linter'],
  jobs: [
    {
      weight: 5,
      tool: 'get_file_contents',
      args: (catalog, { place, item }) => ({
        ...repoOf(catalog, place),
        [catalog === 'gitlab' ? 'file_path' : 'path']: fileOf(item),
      }),
    },
    {
      weight: 2,
      tool: 'create_issue',
      writes: true,
      args: (catalog, { place, n }) => ({ ...repoOf(catalog, place), title: `Flaky test in suite ${n}` }),
      undo: [
        'update_issue',
        (catalog, { place, n }) => ({ ...repoOf(catalog, place), issue_number: n, state: 'closed' }),
      ],
    },
    {
      weight: 2,
      tool: 'create_branch',
      writes: true,
      args: (catalog, { place, n }) => ({ ...repoOf(catalog, place), branch: `fix-${n}` }),
    },
    {
      weight: 1,
      tool: 'create_repository',
      writes: true,
      anywhere: true,
      args: (_, { n }) => ({ name: `experiment-${n}` }),
    },
  ],
  noPlace: () => error('Not Found: Resource not found'),
  noItem: () => error('Not Found: Resource not found'),
};

const files = {
  rivals: [
    ['filesystem', 'filesystem'],
    ['desktop-commander', 'desktop-commander'],
  ],
  twins: [
    ['files-office', 'filesystem'],
    ['files-home', 'filesystem'],
  ],
  places: [
    ['/srv/billing', '/srv/web', '/srv/infra', '/srv/mobile'],
    ['/home/kim/notes', '/home/kim/blog', '/home/kim/chess', '/home/kim/taxes'],
  ],
  shared: ['/tmp/scratch', '/mnt/team'],
  jobs: [
    {
      weight: 5,
      tool: 'read_file',
      args: (catalog, { place, item, n }) => ({
        path: `${place}/${fileOf(item)}`,
        ...(n % 3 === 0 && { [catalog === 'filesystem' ? 'head' : 'length']: 50 }),
      }),
    },
    { weight: 2, tool: 'list_directory', args: (_, { place }) => ({ path: place }), wholePlace: true },
    {
      weight: 1,
      tool: 'search_files',
      args: (_, { place, item }) => ({ path: place, pattern: fileOf(item) }),
      noItem: () => nothing('No matches found'),
    },
    {
      weight: 2,
      tool: 'write_file',
      writes: true,
      args: (_, { place, n }) => ({ path: `${place}/draft-${n}.md`, content: `Draft ${n}` }),
    },
  ],
  noPlace: ({ place }) => error(`Error: Access denied - path outside allowed directories: ${place}`),
  noItem: ({ place, item }) =>
    error(`Error: ENOENT: no such file or directory, open '${place}/${fileOf(item)}'`),
};

const sql = (text) => (catalog, job) => ({ [catalog === 'mysql' ? 'query' : 'sql']: text(job) });

const databases = {
  rivals: [
    ['postgres', 'postgresql'],
    ['bigquery', 'bigquery'],
  ],
  twins: [
    ['prod', 'mysql'],
    ['staging', 'mysql'],
  ],
  places: [
    ['invoices', 'payouts', 'audit_log', 'refunds'],
    ['events', 'fixtures', 'sessions', 'page_views'],
  ],
  shared: ['users', 'orders'],
  // Two copies of one database have most of their tables in common.
  sharedByTwins: 0.8,
  jobs: [
    {
      weight: 7,
      tool: ['query', 'execute_sql'],
      args: sql(({ place, item }) => `SELECT * FROM ${place} WHERE id = ${item}`),
    },
    {
      weight: 3,
      tool: ['query', 'execute_sql'],
      writes: true,
      args: sql(({ place, n }) => `INSERT INTO ${place} (id) VALUES (${1000 + n})`),
      undo: ['execute_sql', sql(({ place, n }) => `DELETE FROM ${place} WHERE id = ${1000 + n}`)],
    },
  ],
  noPlace: ({ place }) => error(`relation "${place}" does not exist`),
  noItem: () => nothing('[]'),
};

const search = {
  rivals: [
    ['hackernews', 'hackernews'],
    ['google', 'google-custom-search'],
  ],
  twins: [
    ['team-vault', 'obsidian-markdown-notes'],
    ['own-vault', 'obsidian-markdown-notes'],
  ],
  places: [
    ['rust compilers', 'database internals', 'startup hiring', 'terminal emulators'],
    ['train times', 'tax deadlines', 'sourdough', 'chess openings'],
  ],
  shared: ['language models', 'remote work'],
  jobs: [
    {
      weight: 1,
      tool: ['search', 'search_notes'],
      args: (catalog, { place, item, n }) => ({
        query: `${place} ${1990 + item}`,
        ...(n % 3 === 0 && { hackernews: { hitsPerPage: 5 }, 'google-custom-search': { num: 5 } }[catalog]),
      }),
    },
  ],
  // Half the time a search of the wrong place finds something, only nothing of use.
  noPlace: ({ item }) => (item % 2 === 0 ? nothing('No results found.') : undefined),
  noItem: () => nothing('No results found.'),
};

export const domains = [forge, files, databases, search];
