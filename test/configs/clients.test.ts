import { homedir } from 'node:os';
import { describe, expect, test } from 'vitest';
import { clients, findClient, namingOf, projectOfSource } from '../../src/model/clients/index.ts';
import { collisionsAmong, finalName, namerAmong } from '../../src/model/collision.ts';

const offering = (name, tools, extra = {}) => ({
  name,
  tools: tools.map((tool) => ({ name: tool })),
  ...extra,
});
const collisions = (client, ...servers) => collisionsAmong(servers, namingOf(client)).map(({ name }) => name);

test.each([
  ['claude-code', 'mcp__My_Docs__get-page'],
  ['cursor', 'mcp_My Docs_get-page'],
  ['vscode', 'mcp_my_docs_get-page'],
  ['copilot-cli', 'My-Docs-get-page'],
  ['codex', 'mcp__My_Docs__get_page'],
  ['gemini', 'mcp_My_Docs_get-page'],
  ['roo', 'mcp--My_Docs--get-page'],
  ['zed', 'get-page'],
  ['opencode', 'My_Docs_get-page'],
  ['goose', 'mydocs__get-page'],
  ['goose-cli', 'mydocs__get-page'],
  ['goose-desktop', 'mydocs__get-page'],
  ['continue', 'my_docs_get-page'],
  ['openai-agents-prefixed', 'mcp_My_Docs__get-page'],
  ['claude-desktop', 'get-page'],
  ['kiro', 'mcp_My Docs_get_page'],
  ['@langchain/mcp-adapters', 'My Docs_get-page'],
  ['continue-cli-client', 'get-page'],
  ['some-new-client', 'get-page'],
])('%s shows the model %s', (client, name) => {
  expect(finalName(namingOf(client), { name: 'My Docs' }, 'get-page')).toBe(name);
});

test('a name that a client ends with a hash is the one that it really shows', () => {
  const servers = [offering('my_kb', ['fetch']), offering('my.kb', ['other'])];
  const nameOf = namerAmong(servers, namingOf('codex'));
  expect(nameOf({ server: servers[0], tool: { name: 'fetch' } })).toBe('mcp__my_kb_fc89f3c843c0__fetch');
  expect(finalName(namingOf('codex'), { name: 's' }, 't'.repeat(120))).toHaveLength(128);
  expect(finalName(namingOf('codex'), { name: 's' }, 't'.repeat(121))).toMatch(
    /^mcp__s__t{107}_[\da-f]{12}$/,
  );
  expect(finalName(namingOf('qwen'), { name: 'my.kb' }, 'fetch')).toMatch(/^mcp__my_kb__fetch_[\da-z]{7}$/);
});

test('a client that has no profile is only assumed to be flat, and one that announces its server is known', () => {
  expect(namingOf('some-new-client')).toMatchObject({ flat: true, assumed: true });
  expect(namingOf('flat').assumed).toBeUndefined();
  expect(findClient('qwen-cli-mcp-client-my.kb')?.id).toBe('qwen');
});

test('Zed replaces the characters that a model does not take in a name', () => {
  expect(finalName(namingOf('zed'), { name: 's' }, 'pages.look up')).toBe('pages_look_up');
});

test('a client that shortens names never passes its own limit', () => {
  for (const { naming } of clients.filter(({ naming }) => naming.uncutName)) {
    expect(finalName(naming, { name: 's'.repeat(50) }, 't'.repeat(80)).length).toBeLessThanOrEqual(
      naming.limit,
    );
  }
});

test('no id or announced name leads to another profile', () => {
  for (const client of clients)
    for (const name of [client.id, ...client.announces]) expect(findClient(name)).toBe(client);
});

describe('collision or overlap', () => {
  const pair = [offering('a-b', ['read']), offering('a_b', ['read'])];

  test.each(['codex', 'qwen', 'cline', 'claude-code', 'hosted-api'])(
    '%s tells the tools apart for good',
    (client) => {
      expect(collisions(client, ...pair)).toEqual([]);
    },
  );

  test("Zed's renaming fails where the server's name has no room, is another's in snake case, or takes another tool's name", () => {
    const long = 'x'.repeat(64);
    expect(collisions('zed', offering('a', ['read']), offering('b', ['read']))).toEqual([]);
    expect(collisions('zed', ...pair)).toEqual(['a_b_read']);
    expect(collisions('zed', offering('a', [long]), offering('b', [long]))).toEqual([long]);
    expect(
      collisions('zed', offering('a', ['read']), offering('b', ['read']), offering('c', ['a_read'])),
    ).toEqual(['a_read']);
  });

  test("VS Code's moving number settles nothing", () => {
    const serverInfo = { name: 'Boards' };
    expect(
      collisions(
        'vscode',
        offering('east', ['get'], { serverInfo }),
        offering('west', ['get'], { serverInfo }),
      ),
    ).toEqual(['mcp_boards_get']);
  });

  test('distinct prefixes can still collide', () => {
    const servers = [
      offering('a', ['ent_repos'], { prefix: 'gh_' }),
      offering('b', ['repos'], { prefix: 'gh_ent_' }),
    ];
    expect(collisions('flat', ...servers)).toEqual(['gh_ent_repos']);
  });
});

test("every project file belongs to its project, and no user's file to any", () => {
  const home = homedir();
  const machine = { home, appData: `${home}/.config`, env: {}, platform: 'linux' };
  for (const { layout } of clients.filter(({ layout }) => layout)) {
    for (const file of layout.projectFiles ?? [])
      expect(projectOfSource(`/src/app/${file.replace('*', 'x')}`, home)).toBe('/src/app');
    for (const file of layout.userFiles(machine))
      expect(projectOfSource(file.replace('*', 'x'), home)).toBeUndefined();
  }
  expect(projectOfSource('C:\\src\\app\\.cursor\\mcp.json', 'C:\\Users\\me')).toBe('C:\\src\\app');
});
