import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { connectTo, entry, flag, read, serversIn, withConfig } from './support.ts';

const prefixesIn = (file) => Object.values(serversIn(file)).map((entry) => flag(entry, '--prefix'));

function expectRefusal(box, result, ...parts) {
  expect([result.status, read(box.file)]).toEqual([2, box.original]);
  for (const part of parts) expect(result.stderr).toContain(part);
}

describe('planning', () => {
  test('auto prefixes what collides or is generic, a plain install keeps that, and none undoes it', () => {
    const box = withConfig({
      'Git Hub': entry(['create_issue', 'x']),
      linear: entry(['create_issue', 'y'], { tool_prefix: 'Lin-' }),
      jira: entry(['create_issue', 'z']),
      web: entry(['search']),
      quiet: entry(['weather']),
    });
    const planned = ['git_hub_', 'lin_', 'jira_', 'web_', undefined];
    box.install('--prefix', 'auto');
    expect(prefixesIn(box.file)).toEqual(planned);
    for (const again of [[], ['--prefix', 'auto']])
      expect(box.install(...again).stdout).toContain('Nothing to change');
    box.install('--prefix', 'none');
    expect(prefixesIn(box.file)).toEqual([undefined, 'lin_', undefined, undefined, undefined]);
    box.uninstall();
    expect(read(box.file)).toBe(box.original);
  });

  test('auto goes on when a new prefix makes a new collision', () => {
    const box = withConfig({
      gh: entry(['repos', 'x']),
      lab: entry(['repos', 'y']),
      other: entry(['gh_repos']),
    });
    box.install('--prefix', 'auto');
    expect(prefixesIn(box.file)).toEqual(['gh_', 'lab_', 'other_']);
  });

  test('a duplicate is fatal before anything starts, and the message has each spelling', () => {
    const seen = join(sandbox().home, 'seen');
    const asking = (tool_prefix) => entry(['x'], { tool_prefix }, { seen });
    const box = withConfig({ one: asking('my-kb'), two: asking('my_kb'), three: asking('My KB') });
    expectRefusal(
      box,
      box.install('--prefix', 'auto'),
      'one, two and three',
      '"my_kb"',
      '"my-kb" for one',
      '"My KB" for three',
    );
    expect(existsSync(seen)).toBe(false);
    expect(box.scan().of('duplicate_prefix')).toMatchObject([
      { severity: 'error', servers: ['one', 'two', 'three'] },
    ]);
  });

  test('keys that sanitise to one prefix are fatal with all', () => {
    const box = withConfig({ 'team docs': entry(['read']), 'team.docs': entry(['read']) });
    expectRefusal(box, box.install('--prefix', 'all'), 'same prefix, "team_docs_"');
  });

  test.each([
    ['9lives', 'starts with a digit'],
    ['---', 'no letter'],
    [5, 'not text'],
  ])('the prefix %s is fatal', (tool_prefix, cause) => {
    const box = withConfig({ a: entry(['x'], { tool_prefix }) });
    expectRefusal(box, box.install(), cause);
    expect(box.scan().findings).toMatchObject([{ kind: 'invalid_prefix' }]);
  });

  test('a prefix that pushes a name past the limit is fatal, and the suggested one works', () => {
    const long = 't'.repeat(60);
    const servers = { warehouse: entry([long, 'x']), wardrobe: entry([long, 'y']) };
    const box = withConfig(servers);
    expectRefusal(box, box.install('--prefix', 'auto'), 'limit of 64');
    const suggested = [...box.scan().findings[0].fix.matchAll(/"(\w+)" for (\w+)/g)];
    for (const [, prefix, name] of suggested) servers[name].tool_prefix = prefix;
    box.write(box.file, { mcpServers: servers });
    expect([suggested.length, box.install().status, box.scan('--strict').status]).toEqual([2, 0, 0]);
  });
});

test('servers that look alike are logged under their own keys and files', async () => {
  const box = sandbox();
  const twin = entry(['read']);
  const user = box.write('.cursor/mcp.json', { mcpServers: { 'team docs': twin, 'team.docs': twin } });
  const project = box.write('project/.cursor/mcp.json', { mcpServers: { 'team docs': twin } });
  box.run(['install', '--yes']);
  for (const wrapped of [user, project].flatMap((file) => Object.values(serversIn(file)))) {
    const client = await connectTo(box, wrapped);
    await client.callTool({ name: 'read' });
    await client.close();
  }
  const sources = new Map(box.logged('sessions').map(({ session, source }) => [session, source]));
  expect(box.logged().map(({ server_name, session }) => [server_name, sources.get(session)])).toEqual([
    ['team docs', user],
    ['team.docs', user],
    ['team docs', project],
  ]);
});

describe('rules that name tools', () => {
  test("an entry's lists follow the prefix, and its filters keep the live guard quiet", async () => {
    const box = withConfig({
      a: entry(['save', 'load'], {
        tool_prefix: 'p_',
        autoApprove: ['load'],
        tools: ['*'],
        disabledTools: ['save'],
      }),
      b: entry(['p_save']),
    });
    box.install('--on-collision', 'block');
    const { a, b } = serversIn(box.file);
    expect(a).toMatchObject({ autoApprove: ['p_load'], tools: ['*'], disabledTools: ['p_save'] });
    expect(flag(a, '--hide')).toBe('save');
    const clients = [await connectTo(box, a), await connectTo(box, b)];
    for (const client of clients) await client.listTools();
    expect((await clients[1].callTool({ name: 'p_save' })).content[0].text).toBe('ran p_save');

    box.write(box.file, read(box.file).replace('"p_load"', '"p_load", "p_added"'));
    box.uninstall();
    expect(serversIn(box.file).a).toMatchObject({ autoApprove: ['load', 'added'], disabledTools: ['save'] });
  });

  test.each([
    [
      '.codex/config.toml',
      '[mcp_servers.a]\ncommand = "x"\ntool_prefix = "p_"\n[mcp_servers.a.tools.drop] # ask\napproval_mode = "prompt"\n',
      '[mcp_servers.a.tools.p_drop] # ask',
    ],
    [
      '.config/zed/settings.json',
      '{"context_servers":{"a":{"command":"x","tool_prefix":"p_"}},"agent":{"tool_permissions":{"tools":{"mcp:a:drop":{"default":"deny"}}}}}',
      '"mcp:a:p_drop"',
    ],
    [
      '.config/opencode/opencode.json',
      '{"mcp":{"a":{"command":["x"],"tool_prefix":"p_"},"a_b":{"command":["x"]}},"permission":{"a_drop":"deny","a_*":"ask","a_b_x":"deny"}}',
      '{"a_p_drop":"deny","a_*":"ask","a_b_x":"deny"}',
    ],
  ])('the rules elsewhere in %s follow it too', (path, text, renamed) => {
    const box = withConfig(text, path);
    box.install();
    expect(read(box.file)).toContain(renamed);
    box.uninstall();
    expect(read(box.file)).toBe(text);
  });

  const claude = { mcpServers: { db: { command: 'x', tool_prefix: 'p_' } } };
  test.each([
    [
      '.claude.json',
      claude,
      '.claude/settings.json',
      { permissions: { deny: ['mcp__db__drop'] } },
      'mcp__db__drop',
    ],
    [
      '.claude.json',
      claude,
      'project/.claude/settings.local.json',
      { permissions: { ask: ['mcp__*__drop'] } },
      'mcp__*__drop',
    ],
    [
      '.claude.json',
      claude,
      '.claude/settings.json',
      { hooks: { PreToolUse: [{ matcher: 'Bash|mcp__db__drop' }] } },
      'mcp__db__drop',
    ],
    [
      '.gemini/settings.json',
      claude,
      '.gemini/policies/a.toml',
      '[[rule]]\nmcpName = "db"\ntoolName = "drop"\ndecision = "deny"',
      'drop',
    ],
    [
      '.config/goose/config.yaml',
      'extensions: {db: {cmd: x, tool_prefix: p_}}',
      '.config/goose/permission.yaml',
      'user: {never_allow: [db__drop]}',
      'db__drop',
    ],
    [
      'project/opencode.json',
      { mcp: { db: { command: ['x'], tool_prefix: 'p_' } } },
      '.config/opencode/opencode.json',
      { tools: { db_drop: false } },
      'db_drop',
    ],
  ])(
    'a rename in %s that would disarm a rule is refused, even with --yes (%#)',
    (path, config, rulePath, rules, rule) => {
      const box = withConfig(typeof config === 'string' ? config : JSON.stringify(config), path);
      const ruleFile = box.write(rulePath, rules);
      expectRefusal(box, box.install(), `"${rule}" in ${ruleFile}`);
    },
  );

  test('it goes ahead once the new name is denied too, and uninstall is held to the same', () => {
    const box = withConfig(claude.mcpServers, '.claude.json');
    const deny = (...rules) =>
      box.write('.claude/settings.json', {
        permissions: {
          deny: ['Bash(rm *)', 'mcp__other__drop', 'mcp__db', 'mcp__db__*', ...rules],
          allow: ['mcp__db__read', 'mcp__db__p_read'],
        },
      });
    deny('mcp__db__drop', 'mcp__db__p_drop');
    expect(box.install().status).toBe(0);
    deny('mcp__db__p_drop');
    expect(box.uninstall()).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('Add "mcp__db__drop"'),
    });
    deny('mcp__db__drop', 'mcp__db__p_drop');
    expect(box.uninstall().status).toBe(0);
  });
});
