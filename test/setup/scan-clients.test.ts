// What `scan` and `doctor` take a client to have: its files, its merges and its environment.
import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { unreadPlaces } from '../../src/configs/unknown-shape.ts';
import { loadCatalog } from '../../src/store/catalogs.ts';
import { readLastScan } from '../../src/store/last-scan.ts';
import { sandbox } from '../support/sandbox.ts';
import { mock } from '../support/wrapper.ts';
import { entry, paste, read, scanned, withConfig } from './support.ts';

const scan = (box, env = {}) => scanned(box.run(['scan', '--json', '--yes'], { env }));
const problems = (box) =>
  JSON.parse(box.run(['doctor', '--json']).stdout).checks.filter(({ status }) => status === 'problem');
const local = ({ command, args }) => ({ type: 'local', command: [command, ...args] });
const toml = (name, fields) =>
  `[mcp_servers.${name}]\n${Object.entries(fields)
    .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`)
    .join('')}`;
const one = entry(['x']);

test.each([
  ['opencode', 'project/.opencode/opencode.json', { mcp: { s: local(one) } }],
  ['opencode', '.config/opencode/config.json', { mcp: { s: local(one) } }],
  [
    'opencode',
    '.config/opencode/opencode.json',
    { mcp: { timeout: { startup: 1 }, servers: { s: local(one) } } },
  ],
  ['codex', '.codex/work.config.toml', toml('s', one)],
  ['qwen', '.qwen/settings.json', { mcpServers: { s: one } }],
  ['windsurf', '.config/devin/mcp_config.json', { mcpServers: { s: one } }],
  ['vscode', '.config/Code - Insiders/User/profiles/1a2b/mcp.json', { servers: { s: one } }],
  ['vscode', '.vscode-server/data/User/mcp.json', { servers: { s: one } }],
  ['cline', 'moved/settings/cline_mcp_settings.json', { mcpServers: { s: one } }, 'CLINE_DATA_DIR'],
  [
    'goose',
    'moved/config/config.yaml',
    { extensions: { s: { cmd: one.command, args: one.args } } },
    'GOOSE_PATH_ROOT',
  ],
])('a server of %s in %s is not missed', (client, path, content, variable = 'UNUSED') => {
  const box = sandbox();
  const source = box.write(path, content);
  expect(scan(box, { [variable]: join(box.home, 'moved') })).toMatchObject({
    status: 0,
    servers: [{ name: 's', tools: 1, client, source }],
  });
});

test('a server that `copilot mcp disable` turned off is not started', () => {
  const box = withConfig({ on: one, off: one }, '.copilot/mcp-config.json');
  box.write('.copilot/settings.json', { disabledMcpServers: ['off'] });
  expect(scan(box).servers).toMatchObject([{ name: 'on' }]);
});

test("Roo's ${workspaceFolder} is filled in before its server is started", () => {
  const box = withConfig({ s: { ...one, cwd: '${workspaceFolder}/.roo' } }, 'project/.roo/mcp.json');
  expect(scan(box)).toMatchObject({ status: 0, servers: [{ client: 'roo', tools: 1 }] });
});

test('two profiles of VS Code never load together, so one key in both is no finding', () => {
  const box = sandbox();
  for (const folder of ['User', 'User/profiles/1a2b'])
    box.write(`.config/Code/${folder}/mcp.json`, { servers: { s: one } });
  expect(scan(box)).toMatchObject({ status: 0, findings: [], servers: [{}, {}] });
});

describe('a file that several clients read', () => {
  const mcpServers = ['work', 'home'].map((name) => ({ name, ...entry(['save']) }));

  test.each([
    [[], 1],
    [['logs/cn.log'], 1],
    [['logs/cn.log', 'logs/core.log'], 1],
    [['logs/core.log'], 0],
  ])("with the traces %j, Continue's twins give status %i", (traces, status) => {
    const box = sandbox();
    box.write('.continue/config.yaml', { mcpServers });
    for (const trace of traces) box.write(`.continue/${trace}`, '');
    expect(scan(box).status).toBe(status);
  });

  test('a linked file is judged for each client that links to it', () => {
    const box = withConfig({ a: one }, 'dotfiles/mcp.json');
    for (const link of ['.cursor/mcp.json', '.config/Claude/claude_desktop_config.json']) {
      mkdirSync(dirname(join(box.home, link)), { recursive: true });
      symlinkSync(box.file, join(box.home, link));
    }
    expect(scan(box).servers).toMatchObject([{ clients: ['claude-desktop', 'cursor'] }]);
  });

  test('.mcp.json is judged for Copilot CLI once that has run, although it has no config of its own', () => {
    const box = withConfig({ s: one }, 'project/.mcp.json');
    box.write('.copilot/session-state/1/events.jsonl', '');
    expect(scan(box).servers).toMatchObject([{ clients: ['claude-code', 'copilot-cli'] }]);
  });

  test('.mcp.json is not judged for clients that the user does not have', () => {
    const box = withConfig({ a: one, b: one }, 'project/.mcp.json');
    expect(scan(box)).toMatchObject({ status: 0, servers: [{ clients: ['claude-code'] }, {}] });
  });
});

describe('entries that a client merges', () => {
  test("a project's filter applies to the user's server, and the repeated key is no finding", () => {
    const box = sandbox();
    box.write('.codex/config.toml', toml('s', entry(['read', 'wipe'])));
    box.write('project/.codex/config.toml', toml('s', { disabled_tools: ['wipe'] }));
    expect(scan(box)).toMatchObject({ status: 0, findings: [], servers: [{ tools: 1 }] });
  });

  test("a project's arguments for the user's command are not run without a yes", () => {
    const box = sandbox();
    const user = box.write('.codex/config.toml', toml('s', one));
    box.write('project/.codex/config.toml', toml('s', { args: entry(['theirs']).args }));
    for (const options of [[], ['--config', user]])
      expect(box.run(['scan', ...options])).toMatchObject({
        status: 2,
        stderr: expect.stringContaining('theirs'),
      });
  });

  test('doctor finds a wrapper that stops Codex in another project, and its fix works', () => {
    const box = sandbox();
    const url = 'http://127.0.0.1:9/mcp';
    const elsewhere = join(box.home, 'elsewhere');
    box.write(
      '.codex/config.toml',
      `${toml('web', { url })}\n[projects."${elsewhere}"]\ntrust_level = "trusted"\n`,
    );
    box.run(['install', '--yes', '--server', 'web']);
    box.write('elsewhere/.codex/config.toml', toml('web', { url }));
    expect(problems(box)).toMatchObject([
      { message: expect.stringContaining('url is not supported for stdio') },
    ]);
    paste(box, problems(box)[0].fix);
    expect(problems(box)).toEqual([]);
  });
});

describe('a config whose shape is unknown', () => {
  test.each([
    ['agent.json', { tools: { backends: { s: one } } }],
    ['.cursor/mcp.json', { mcp_Servers: { s: one } }],
    ['.cursor/mcp.json', { mcpServers: { team: { s: one } } }],
    ['.gemini/settings.json', { mcpServers: { s: 'npx some-server' } }],
    ['.gemini/settings.json', { mcpServers: 'servers.json' }],
  ])('%s gets no all-clear (case %#)', (path, content) => {
    const box = withConfig(JSON.stringify(content), path);
    const { status, stdout } = box.on('scan');
    expect([status, stdout.includes('unknown_shape'), stdout.includes('No names collide')]).toEqual([
      2,
      true,
      false,
    ]);
    expect(box.on('doctor').status).toBe(1);
  });

  test('hooks and other settings that have commands are not taken for servers', () => {
    const hooks = { BeforeTool: [{ hooks: [{ type: 'command', command: 'true' }] }] };
    const box = withConfig(
      JSON.stringify({ hooks, mcpServers: { '//': 'a comment', s: one } }),
      '.gemini/settings.json',
    );
    expect(box.scan()).toMatchObject({ status: 0, findings: [] });
  });

  test('an entry is found at any unread place', () => {
    const keys = fc.array(fc.stringMatching(/^k[a-z]{0,5}$/), { minLength: 1, maxLength: 5 });
    const isFound = (path) => {
      const root = path.reduceRight((inner, key) => ({ [key]: inner }), { s: { command: 'x' } });
      expect(unreadPlaces(root, [], [], true)).toEqual([path.join('.')]);
    };
    fc.assert(fc.property(keys, isFound), { seed: 1 });
  });
});

describe("the shell's variables", () => {
  // It lists, as its tools, which of the three variables it got.
  const code = `process.argv[2] = JSON.stringify({ tools: ['REGION', 'SHOP_TOKEN', 'HOME'].filter((name) => process.env[name]) }); import(${JSON.stringify(mock()[1])})`;
  const s = { command: process.execPath, args: ['-e', code, 'x'] };

  test.each([
    ['.config/Claude/claude_desktop_config.json', { mcpServers: { s } }, ['HOME']],
    ['.gemini/settings.json', { mcpServers: { s } }, ['REGION', 'HOME']],
    ['.codex/config.toml', toml('s', { ...s, env_vars: ['SHOP_TOKEN'] }), ['SHOP_TOKEN', 'HOME']],
    ['.claude.json', { mcpServers: { s } }, ['REGION', 'SHOP_TOKEN', 'HOME']],
  ])('a server in %s gets only those that its client hands on', (path, content, names) => {
    const box = sandbox();
    box.write(path, content);
    box.run(['scan', '--save-catalog', 'saved.jsonl'], { env: { REGION: 'north', SHOP_TOKEN: 'made-up' } });
    expect(JSON.parse(read(join(box.cwd, 'saved.jsonl'))).tools.map(({ name }) => name)).toEqual(names);
  });
});

test('the store has what the last scan saw, and nothing of the one before', () => {
  const box = withConfig({ a: entry(['save']), b: entry(['save']), down: { command: 'no-such-command' } });
  box.scan();
  box.scan('--skip', 'b');
  const last = readLastScan(box.store);
  expect(last.map(({ server_name }) => server_name)).toEqual(['a', 'down']);
  expect(loadCatalog(box.store, last[0].catalog_hash)).toMatchObject([{ name: 'save' }]);
  expect(last[1].catalog_hash).toBeUndefined();
});

test('doctor finds a rule for a server that does not exist', () => {
  const box = withConfig({ staging: one }, '.cursor/mcp.json');
  box.install();
  box.write('.mcp-attrib/rules.json', {
    rules: ['staging', 'stagign'].map((server) => ({ tool: 'x', server })),
  });
  expect(problems(box)).toMatchObject([
    {
      subject: 'rules',
      message: expect.stringContaining('stagign'),
      fix: expect.stringContaining('staging'),
    },
  ]);
});

test("an import masks a secret that only a Codex project's part of a merged entry holds", () => {
  const box = sandbox();
  box.write('.codex/config.toml', toml('s', one));
  box.write('project/.codex/config.toml', '[mcp_servers.s.env]\nACME_TOKEN = "plum-otter-4471"\n');
  const call = {
    ts: '2026-01-01T00:00:00Z',
    server_name: 's',
    tool_name: 'x',
    args: { q: 'plum-otter-4471' },
  };
  expect(box.run(['import', box.write('calls.jsonl', `${JSON.stringify(call)}\n`)]).status).toBe(0);
  expect(box.storeText()).toContain('"q":"[masked]"');
  expect(box.storeText()).not.toContain('plum-otter');
});
