// One server has one name, however a transcript spells it.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { NameResolver } from '../../../src/capture/transcripts/names.ts';
import { namingOf } from '../../../src/model/clients/index.ts';
import { mock } from '../../support/wrapper.ts';
import * as samples from './samples.ts';
import { at, claude, importing, jsonl, toolu } from './support.ts';

const resolved = (client, keys, exposed) => {
  const servers = keys.map((name) => ({ name }));
  const { server, tool } = new NameResolver(servers, client).resolve({ exposed });
  return `${server} ${tool}`;
};

// These names are the ones that the real clients gave.
test.each([
  ['codex', 'mcp__my_kb_fc89f3c843c0__fetch', 'my_kb fetch'],
  ['cline', 'my_kb__save_note_bfb263e5', 'my.kb save_note'],
  ['cline', 'my_kb__save_note', 'my_kb save_note'],
  ['cline', 'my_kb__commit_deadbeef', 'my_kb commit_deadbeef'],
])("%s's name %s is %s, with or without the config", (client, exposed, expected) => {
  expect(resolved(client, ['my.kb', 'my_kb'], exposed)).toBe(expected);
  expect(resolved(client, [], exposed)).toBe(expected);
});

test('a hashed name resolves to its own key among keys that sanitise alike', () => {
  const word = fc.stringMatching(/^[a-z]{1,6}$/);
  const parts = fc.array(word, { minLength: 2, maxLength: 3 });
  fc.assert(
    fc.property(
      fc.constantFrom('codex', 'cline', 'qwen'),
      parts,
      fc.nat(2),
      word,
      (client, words, index, tool) => {
        const keys = ['.', ' ', '_'].map((mark) => words.join(mark));
        const { toolName, nameInSharedNamespace = toolName } = namingOf(client);
        expect(resolved(client, keys, nameInSharedNamespace({ name: keys[index] }, tool))).toBe(
          `${keys[index]} ${tool}`,
        );
      },
    ),
  );
});

test('a key whose last part looks like a hash keeps its tool and its twin', () => {
  const exposed = 'mcp__docs_example__pages_lookup';
  const docs = { name: 'docs.example', tools: [{ name: 'pages.lookup' }] };
  const resolve = (...servers) => new NameResolver(servers, 'claude-code').resolve({ exposed });
  expect(resolve(docs)).toMatchObject({ server: 'docs.example', tool: 'pages.lookup' });
  expect(resolve(docs, { name: 'docs_example' }).candidates).toEqual(['docs.example', 'docs_example']);
});

test.each([
  ['kb', 'team__save_note'],
  ['kb__team', 'save_note'],
])(
  'a name that two servers share gets the tool of %s, if the transcript names that server',
  (server, tool) => {
    const listed = [
      { name: 'kb', tools: [{ name: 'team__save_note' }] },
      { name: 'kb__team', tools: [{ name: 'save_note' }] },
    ];
    for (const servers of [listed, listed.toReversed(), listed.map(({ name }) => ({ name })), []]) {
      const name = { exposed: 'mcp__kb__team__save_note', server };
      expect(new NameResolver(servers, 'qwen').resolve(name)).toMatchObject({ server, tool });
    }
  },
);

test('a name that was cut within its key still finds its server', () => {
  const key = 'a-long-key-'.repeat(6);
  const exposed = namingOf('cline').toolName({ name: key }, 'run');
  expect(resolved('cline', [key, 'other'], exposed)).toBe(`${key} ${exposed}`);
});

test("a plugin's server has one name in old and new sessions, and the report does not advise wrapping it", () => {
  const box = importing();
  box.write('in/old.jsonl', jsonl(samples.claudeCode().slice(6)));
  box.write('in/new.jsonl', jsonl(claude('new').call(9, toolu(9), 'mcp__plugin_a_wiki__find')));
  box.import(`${box.home}/in`);
  expect(box.imported().map(({ server_name }) => server_name)).toEqual(Array(3).fill('plugin_a_wiki'));
  expect(box.report().coverage.unconfigured_servers).toEqual(['plugin_a_wiki']);
  expect(box.run(['report']).stdout).not.toContain('mcp-attrib install');
});

test.each([
  [{ toolId: 'mcp_docs_server2_find_page' }, 'docs find_page'],
  [
    { toolId: 'mcp_a_very_long_2_find', source: { type: 'mcp', label: 'A very long name' } },
    'A very long name find',
  ],
  [
    { toolId: 'mcp_docs_server_get_page', invocationMessage: { value: 'Running `get.page`' } },
    'docs get.page',
  ],
  [
    {
      toolId: 'f1e_find',
      source: undefined,
      originMessage: 'docs (MCP Server)',
      invocationMessage: 'Running `find`',
    },
    'docs find',
  ],
])("VS Code's %j is %s", (part, expected) => {
  const box = importing();
  box.import(box.write('chat.json', samples.vscodeDocument([samples.vscodePart(1, part)])));
  expect(box.told()).toEqual([`${expected} unanswered`]);
});

test("Continue's bare name is listed before any scan, and its server is not guessed", () => {
  const box = importing();
  box.write(
    '.continue/config.yaml',
    'mcpServers:\n  - { name: docs, command: a }\n  - { name: wiki, command: b }\n',
  );
  box.import(box.write('session.json', samples.continueCli()));
  expect(box.imported()).toMatchObject(Array(3).fill({ tool_name: 'find', candidates: ['docs', 'wiki'] }));
});

test("a plain log's rivals are those that the scan saw in one client, and collide only if they do there", () => {
  const box = importing();
  const entries = (...names) => {
    const [command, ...args] = mock({ tools: ['create_issue'] });
    return { mcpServers: Object.fromEntries(names.map((name) => [name, { command, args }])) };
  };
  box.write('.claude.json', entries('linear', 'github'));
  box.write('.gemini/settings.json', entries('jira'));
  box.run(['scan']);
  box.write(
    '.claude/agent-tool-calls.jsonl',
    jsonl([{ ts: at(1), server_name: 'linear', tool_name: 'create_issue' }]),
  );
  box.import();
  expect(box.calls()).toMatchObject([{ rivals: ['github'] }]);
  expect(box.report()).toMatchObject({ wrong_server: { contested: 1 }, collision_hits: [] });
});
