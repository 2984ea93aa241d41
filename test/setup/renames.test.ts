// A prefix renames tools. Whatever named them before must not be left behind.
import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { findStaleReferences, searchTermsFor } from '../../src/setup/install/renames/references.ts';
import { tokenizeSettings, tokenizeText } from '../../src/setup/install/renames/tokens.ts';
import { sandbox } from '../support/sandbox.ts';
import { entry, flag, read, serversIn } from './support.ts';

const TOOLS = ['measure', 'wipe'];
const common = (path) => (server) => [path, { mcpServers: { bench: server } }];

/** Each gives the path and content of a config with one server, `bench`. */
const CONFIGS = {
  claude: common('.claude.json'),
  gemini: common('.gemini/settings.json'),
  qwen: common('.qwen/settings.json'),
  cursor: common('.cursor/mcp.json'),
  cline: common('.cline/data/settings/cline_mcp_settings.json'),
  copilot: common('.copilot/mcp-config.json'),
  codex: (server) => [
    '.codex/config.toml',
    `[mcp_servers.bench]\n${Object.entries(server)
      .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`)
      .join('')}`,
  ],
  opencode: ({ command, args, ...rest }) => [
    '.config/opencode/opencode.json',
    { mcp: { bench: { type: 'local', command: [command, ...args], ...rest } } },
  ],
};

function withBench(client, files = {}, server = entry(TOOLS, { tool_prefix: 'p_' })) {
  const box = sandbox();
  const file = box.write(...CONFIGS[client](server));
  for (const [path, content] of Object.entries(files)) box.write(path, content);
  const run = (...args) => box.run([...args, '--yes']);
  return { ...box, file, original: read(file), run };
}

const matching = (event, matcher) => ({ hooks: { [event]: [{ matcher, hooks: [{ command: 'exit 2' }] }] } });
const agent = (frontMatter) => `---\nname: reader\n${frontMatter}\n---\nRead, never change.\n`;

test.each([
  ['codex', '.codex/hooks.json', matching('PreToolUse', '^mcp__bench__(wipe|drop)$'), 'mcp__bench__p_wipe'],
  ['codex', 'project/.codex/config.toml', '[mcp_servers.bench]\ndisabled_tools = ["wipe"]\n', 'p_wipe'],
  ['gemini', 'project/.gemini/settings.json', matching('BeforeTool', 'mcp_bench_wipe'), 'mcp_bench_p_wipe'],
  ['gemini', 'project/.gemini/settings.json', { tools: { exclude: ['wipe'] } }, 'p_wipe'],
  ['opencode', '.config/opencode/agents/a.md', agent('permission:\n  bench_wipe: deny'), 'bench_p_wipe'],
  ['opencode', 'project/.opencode/opencode.json', { permission: { 'bench_w*': 'deny' } }, 'bench_p_w*'],
  ['cline', '.cline/data/settings/global-settings.json', { disabledTools: ['bench__wipe'] }, 'bench__p_wipe'],
  [
    'qwen',
    'project/.qwen/settings.json',
    { permissions: { deny: ['mcp__bench__wipe'] } },
    'mcp__bench__p_wipe',
  ],
  [
    'claude',
    '.claude/agents/a.md',
    `\ufeff${agent('disallowedTools: Bash, mcp__bench__wipe').replaceAll('\n', '\r\n')}`,
    'mcp__bench__p_wipe',
  ],
  ['claude', '.claude/skills/tasks/SKILL.md', 'Never call **mcp__bench__wipe**.', 'mcp__bench__p_wipe'],
  ['claude', '.claude/settings.json', { permissions: { allow: ['mcp__bench__wipe'] } }, 'mcp__bench__p_wipe'],
  ['claude', '.claude/settings.json', '{ "deny": ["mcp__bench__wipe"] oops', 'mcp__bench__p_wipe'],
  [
    'claude',
    '.claude/hooks/no.ps1',
    Buffer.from('\ufeffif ($t -like "*__wipe")', 'utf16le'),
    'mcp__bench__p_wipe',
  ],
  ['cursor', '.cursor/permissions.json', { mcpAllowlist: ['bench:wipe'] }, 'bench:p_wipe'],
  ['cursor', 'project/.cursor/hooks.json', matching('preToolUse', 'MCP:wipe'), 'MCP:p_wipe'],
  ['copilot', '.copilot/hooks/a.json', matching('preToolUse', 'bench-wipe'), 'bench-p_wipe'],
  ['copilot', 'project/.github/agents/a.agent.md', agent("tools: ['bench/wipe']"), 'bench/p_wipe'],
])('%s: a rename does not leave the old name behind in %s (%#)', (client, path, content, replacement) => {
  const box = withBench(client, { [path]: content });
  const { status, stderr } = box.run('install');
  expect([status, read(box.file)]).toEqual([2, box.original]);
  expect(stderr).toContain(join(box.home, path));
  expect(stderr).toContain(`Add "${replacement}"`);
});

test("a hook's script is searched wherever it is kept, and so is a project that the client remembers", () => {
  const box = withBench('claude', {
    'other/.claude/settings.json': {
      hooks: { PreToolUse: [{ hooks: [{ command: 'sh "$CLAUDE_PROJECT_DIR"/ci/no.sh' }] }] },
    },
    'other/ci/no.sh': '#!/bin/sh\ngrep -q mcp__bench__wipe && exit 2\n',
  });
  box.write(box.file, { ...JSON.parse(box.original), projects: { [join(box.home, 'other')]: {} } });
  expect(box.run('install').stderr).toContain(`${join(box.home, 'other/ci/no.sh')}:2`);
});

test('transcripts, logs, caches, ordinary words, links in a circle and pipes do not stop a rename', () => {
  const name = 'mcp__bench__wipe';
  const box = withBench('claude', {
    '.claude/projects/-project/a.jsonl': name,
    '.claude/history.jsonl': name,
    '.claude/debug/latest.txt': name,
    '.claude/stats-cache.json': { name },
    '.claude/hooks/node_modules/a/index.js': name,
    '.claude/CLAUDE.md': 'Measure twice, and never wipe the bench. Use mcp__other__wipe for that.',
    '.claude/settings.json': {
      permissions: { allow: ['mcp__bench', 'mcp__bench__*'] },
      ...matching('PreToolUse', 'mcp__.*wipe'),
    },
  });
  box.write(box.file, { ...JSON.parse(box.original), toolUsage: { [name]: 3 } });
  symlinkSync(join(box.home, '.claude'), join(box.home, '.claude/hooks/loop'));
  execFileSync('mkfifo', [join(box.home, '.claude/hooks/pipe')]);
  expect(box.run('install')).toMatchObject({ status: 0, stderr: '' });
  expect(flag(serversIn(box.file).bench, '--prefix')).toBe('p_');
});

test('the advice lets the rename through, and uninstall does not leave the prefixed name behind', () => {
  const box = withBench('gemini');
  const exclude = (...names) => box.write('project/.gemini/settings.json', { tools: { exclude: names } });
  exclude('wipe', 'p_wipe');
  expect(box.run('install').status).toBe(0);
  exclude('p_wipe');
  expect(box.run('uninstall')).toMatchObject({ status: 2, stderr: expect.stringContaining('Add "wipe"') });
  exclude('wipe', 'p_wipe');
  expect([box.run('uninstall').status, read(box.file)]).toEqual([0, box.original]);
});

test('a prefix does not bring out the write_file that headless Gemini CLI withholds', () => {
  const offering = (extra) =>
    withBench('gemini', {}, entry(['write_file', 'x'], { tool_prefix: 'p_', ...extra }));
  expect(offering().run('install')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('withholds write_file'),
  });
  expect(offering({ excludeTools: ['write_file'] }).run('install').status).toBe(0);
});

test("a rule is not taken away from a project's server of the same key", () => {
  const local = { type: 'local', command: ['x'] };
  const box = withBench('opencode', { 'project/opencode.json': { mcp: { bench: local } } });
  box.write(box.file, { ...JSON.parse(box.original), permission: { bench_wipe: 'deny' } });
  expect(box.run('install', '--config', box.file)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('another key'),
  });
});

describe('--prefix all', () => {
  test("leaves a client that tells servers' tools apart, and says so, but not a tool_prefix", () => {
    const box = sandbox();
    const file = box.write('.claude.json', {
      mcpServers: { a: entry(TOOLS), b: entry(TOOLS, { tool_prefix: 'p_' }) },
    });
    const { stdout } = box.run(['install', '--yes', '--prefix', 'all']);
    expect(stdout.replace(/\s+/g, ' ')).toContain('a got no prefix, since Claude Code already tells');
    expect(Object.values(serversIn(file)).map((server) => flag(server, '--prefix'))).toEqual([
      undefined,
      'p_',
    ]);
  });

  test.each(['all', 'auto'])('and %s give no prefix to keys that the client makes one', (mode) => {
    const box = sandbox();
    const file = box.write('.claude.json', { mcpServers: { my_kb: entry(TOOLS), 'my.kb': entry(TOOLS) } });
    const { status, stdout } = box.run(['install', '--yes', '--prefix', mode]);
    expect([status, stdout.replace(/\s+/g, ' ')]).toEqual([
      0,
      expect.stringContaining('Rename one of the keys'),
    ]);
    expect(read(file)).not.toContain('--prefix');
  });

  test('prefixes every server of a file that a flat client reads too', () => {
    const box = sandbox();
    box.write('.continue/permissions.yaml', 'allow: []\n');
    const mcpServers = ['a', 'b'].map((name) => ({ name, ...entry([`only_${name}`]) }));
    const file = box.write('.continue/config.yaml', { mcpServers });
    box.run(['install', '--yes', '--prefix', 'all']);
    expect(read(file).match(/--prefix/g)).toHaveLength(2);
  });
});

describe('the search', () => {
  const options = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 200) };
  const word = fc.stringMatching(/^[a-z]{2,8}(_[a-z]{2,8})?$/);
  const stem = fc.constantFrom('mcp__db__', 'db_', 'db-', 'db:', '@db/');

  test('finds an old name in a list, whether the tools are known or not, and accepts the replacement that it gives', () => {
    const prefixes = fc.constantFrom(['', 'db_'], ['db_', ''], ['p_', 'q_']);
    const property = fc.property(stem, word, prefixes, fc.boolean(), (stem, tool, [from, to], isKnown) => {
      const renaming = {
        server: 'db',
        from,
        to,
        tools: isKnown ? [tool] : undefined,
        formats: [(name) => stem + name],
        bareNames: false,
        otherStems: [],
      };
      const leftIn = (value) => findStaleReferences(tokenizeSettings(value), renaming, []);
      const [old, replacement] = [stem + from + tool, stem + to + tool];
      expect(leftIn({ deny: [old] })).toContainEqual({ text: old, replacement });
      expect(leftIn({ deny: [old], allow: [replacement] })).not.toEqual([]);
      expect(leftIn({ deny: [old, replacement] })).toEqual([]);
    });
    fc.assert(property, options);
  });

  test('finds a name between any other text', () => {
    const renaming = {
      server: 'db',
      from: '',
      to: 'p_',
      formats: [(name) => `mcp__db__${name}`],
      otherStems: [],
    };
    const property = fc.property(fc.string(), word, fc.string(), (before, tool, after) => {
      const words = tokenizeText(`${before} mcp__db__${tool} ${after}`, searchTermsFor(renaming));
      expect(findStaleReferences(words, { ...renaming, tools: [tool] }, [])).not.toEqual([]);
    });
    fc.assert(property, options);
  });
});
