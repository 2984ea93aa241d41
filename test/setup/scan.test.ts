import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { jsonLines, root, sandbox } from '../support/sandbox.ts';
import { isRunning, mock, until } from '../support/wrapper.ts';
import { entry, read, scanned, start, tool, withConfig } from './support.ts';

const announcing = (name) => ({ info: { name, version: '1.0' } });
const script = (code, extra = {}) => ({ command: process.execPath, args: ['-e', code], ...extra });
const withArgs = (base, ...more) => ({ ...base, args: [...base.args, ...more] });

describe('collisions', () => {
  test('one shared name among others is one collision, naming both servers and the fix', () => {
    const { scan, file } = withConfig({
      lake: entry(['list_tables', 'warehouses']),
      ledger: entry(['list_tables', 'explain']),
    });
    const { status, findings, servers } = scan('--client', 'flat');
    expect(status).toBe(1);
    expect(findings).toMatchObject([
      { kind: 'collision', severity: 'error', servers: ['lake', 'ledger'], tools: ['list_tables'] },
    ]);
    expect(findings[0].fix).toContain(`mcp-attrib install --prefix auto --config ${file}`);
    expect(servers).toMatchObject([
      { name: 'lake', tools: 2 },
      { name: 'ledger', tools: 2 },
    ]);
    expect(servers[0].description_tokens).toBeGreaterThan(10);
  });

  test('writes come first, and each finding says whether the schemas differ and what the client does', () => {
    const { scan } = withConfig({
      tracker: entry([tool('get_ticket', 'id'), tool('open_ticket', 'team')]),
      forge: entry([tool('get_ticket', 'id'), tool('open_ticket', 'repo')]),
    });
    const { findings } = scan('--client', 'openai-agents');
    expect(findings).toMatchObject([
      { tools: ['open_ticket'], schemas_differ: true },
      { tools: ['get_ticket'], schemas_differ: false },
    ]);
    expect(findings[0].message).toMatch(/schemas differ.*refuses the whole list/);
  });

  test("a client's alias or an unapplied tool_prefix is no proof of a fix", () => {
    const { scan } = withConfig({
      'docs-a': entry(['find_page', 'a'], { alias: 'a', tool_prefix: 'a_' }),
      'docs-b': entry(['find_page', 'b'], { alias: 'b' }),
    });
    expect(scan().of('collision')).toMatchObject([
      { tools: ['find_page'], fix: expect.stringContaining('only once it is applied') },
    ]);
  });

  test('keys that a client sanitises to one are one collision', () => {
    const { scan } = withConfig({
      'team docs': entry(['read']),
      'team.docs': entry(['read']),
      team_docs: entry(['read']),
    });
    expect(scan('--client', 'claude-code').findings).toMatchObject([
      { kind: 'collision', servers: ['team docs', 'team.docs', 'team_docs'] },
    ]);
  });

  test('a client that tells the names apart gets no warning, even with --strict', () => {
    const { scan } = withConfig({ a: entry(['search', 'x']), b: entry(['search', 'y']) });
    expect(scan('--client', 'claude-code', '--strict')).toMatchObject({
      status: 0,
      findings: [{ kind: 'overlap', severity: 'info' }],
    });
  });

  test('tools that the config filters out, and disabled servers, collide with nothing', () => {
    const { scan } = withConfig({
      a: entry(['save', 'load', 'x'], { disabledTools: ['save'] }),
      b: entry(['save', 'load', 'y'], { includeTools: ['save', 'y'] }),
      c: entry(['save'], { disabled: true }),
    });
    expect(scan()).toMatchObject({ status: 0, findings: [], servers: [{ tools: 2 }, { tools: 2 }] });
  });

  test('the output does not depend on which server answers first', () => {
    const slowStart = (name) =>
      script(`setTimeout(() => import(process.argv[1]), Math.random() * 100)`, {}).args.concat(
        mock({ tools: ['ask'], ...announcing(name) }).slice(1),
      );
    const { on } = withConfig({
      'kb-red': { command: process.execPath, args: slowStart('r') },
      'kb-blue': { command: process.execPath, args: slowStart('b') },
    });
    const outputs = new Set(Array.from({ length: 10 }, () => on('scan').stdout));
    expect([...outputs]).toEqual([expect.stringContaining('collide on ask')]);
    expect([...outputs][0]).not.toMatch(/wins|first|last/);
  });

  test('a generic name warns on a flat client, and fails only with --strict', () => {
    const { scan } = withConfig({ web: entry(['search', 'search_news']) });
    expect(scan()).toMatchObject({
      status: 0,
      findings: [{ kind: 'generic_name', severity: 'warning', tools: ['search'] }],
    });
    expect(scan('--strict').status).toBe(1);
  });

  test('only a name past the limit is flagged, and the suggested key fits', () => {
    const [fits, over] = [128, 129].map((length) => 't'.repeat(length - 'mcp__server__'.length));
    const { scan } = withConfig({ server: entry([fits, over]) });
    expect(scan('--client', 'claude-code').findings).toMatchObject([
      { kind: 'invalid_name', tools: [over], fix: expect.stringContaining('"serve"') },
    ]);
  });
});

describe('one server, several times', () => {
  test("two databases behind one command are one finding that prints no URL's password", () => {
    const postgres = entry(['run_query', 'list_tables']);
    const { scan, on } = withConfig({
      'Live DB': withArgs(postgres, 'postgres://app:CANARY-41@db/live'),
      'Test DB': withArgs(postgres, 'postgres://app:CANARY-41@db/test'),
    });
    const result = scan();
    expect(result.of('collision')).toMatchObject([
      {
        tools: ['run_query', 'list_tables'],
        message: expect.stringMatching(/configured twice.*their arguments/),
      },
    ]);
    expect(result.stdout + result.stderr + on('scan').stdout).not.toContain('CANARY');
  });

  test('three commands with one list of tools are one group', () => {
    const { scan } = withConfig({
      a: entry(['run', 'show']),
      b: entry(['show', 'run']),
      c: entry(['run', 'show']),
    });
    expect(scan('--client', 'cursor').findings).toMatchObject([
      { kind: 'twins', severity: 'info', servers: ['a', 'b', 'c'] },
    ]);
  });

  test('an equal announced name is flagged whatever the keys and their order', () => {
    const [one, two] = [entry(['x'], {}, announcing('Boards')), entry(['y'], {}, announcing('Boards'))];
    for (const servers of [
      { 'org-east': one, 'org-west': two },
      { renamed: two, again: one },
    ]) {
      expect(withConfig(servers).scan('--client', 'vscode').findings).toMatchObject([
        { kind: 'same_identity', severity: 'warning', servers: Object.keys(servers) },
      ]);
    }
  });

  test('entries that differ only in a variable stay two, and only its name is shown', () => {
    const shop = entry(['orders']);
    const { scan, install, file } = withConfig({
      'shop-eu': { ...shop, env: { REGION: 'frankfurt' } },
      'shop-us': { ...shop, env: { REGION: 'virginia' } },
    });
    const { stdout, servers } = scan();
    expect(servers).toHaveLength(2);
    expect(stdout).toContain('differ in the variable REGION');
    expect(stdout).not.toMatch(/frankfurt|virginia/);
    install();
    const wrapped = JSON.parse(read(file)).mcpServers;
    expect(wrapped['shop-eu'].args).not.toEqual(wrapped['shop-us'].args);
  });

  test('with one of three unprefixed nothing warns, and with two the finding names those two', () => {
    const kb = entry(['ask']);
    const safe = withConfig({ a: { ...kb, tool_prefix: 'a_' }, b: { ...kb, tool_prefix: 'b_' }, c: kb });
    safe.install();
    expect(safe.scan('--strict').status).toBe(0);

    const unsafe = withConfig({ a: { ...kb, tool_prefix: 'a_' }, b: kb, c: kb });
    unsafe.install();
    expect(unsafe.scan().findings).toMatchObject([
      {
        kind: 'collision',
        servers: ['b', 'c'],
        fix: expect.stringContaining('install --prefix auto'),
      },
      { kind: 'same_identity', servers: ['b', 'c'] },
    ]);
  });
});

describe('keys and scopes', () => {
  test('a key that is in one file twice is an error with both lines, and install refuses', () => {
    const line = `"notes": ${JSON.stringify(entry(['x']))}`;
    const { scan, install, file, original } = withConfig(`{"mcpServers": {\n${line},\n\n${line}\n}}`);
    expect(scan()).toMatchObject({
      status: 1,
      findings: [{ kind: 'duplicate_key', message: expect.stringContaining('lines 2 and 4') }],
    });
    expect(install()).toMatchObject({ status: 2, stderr: expect.stringContaining('lines 2 and 4') });
    expect(read(file)).toBe(original);
  });

  test("a project's entry overrides the user's, and both scopes are judged together", () => {
    const box = sandbox();
    const user = box.write('.kiro/settings/mcp.json', {
      mcpServers: { browser: entry(['old']), files: entry(['open', 'x']) },
    });
    const project = box.write('project/.kiro/settings/mcp.json', {
      mcpServers: { browser: entry(['open', 'y']) },
    });
    const result = scanned(box.run(['scan', '--json', '--yes']));
    expect(result.of('duplicate_key')).toMatchObject([
      { severity: 'warning', message: `browser in ${project} overrides the one in ${user}.` },
    ]);
    expect(result.of('overlap')).toMatchObject([{ servers: ['browser', 'files'] }]);
  });

  test("two clients' servers never collide, even under one key", () => {
    const box = sandbox();
    box.write('.kiro/settings/mcp.json', { mcpServers: { vault: entry(['open']) } });
    box.write('.codeium/windsurf/mcp_config.json', {
      mcpServers: { vault: entry(['open']), other: entry(['x']) },
    });
    const { status, servers, findings } = scanned(box.run(['scan', '--json']));
    expect({ status, findings }).toEqual({ status: 0, findings: [] });
    expect(servers.filter(({ name }) => name === 'vault').map(({ client }) => client)).toEqual([
      'windsurf',
      'kiro',
    ]);
  });

  test("Claude Code's entries for other projects, and those it has turned off, are not started", () => {
    const box = sandbox();
    const projects = {
      [box.cwd]: { mcpServers: { here: entry(['x']) }, disabledMcpServers: ['off'] },
      '/elsewhere': { mcpServers: { there: entry(['x']) } },
    };
    box.write('.claude.json', { mcpServers: { off: entry(['x']) }, projects });
    expect(scanned(box.run(['scan', '--json'])).servers).toMatchObject([{ name: 'here' }]);
  });

  test("a project's servers that were only found are not started without a yes", () => {
    const box = sandbox();
    const seen = join(box.home, 'seen');
    box.write('project/.mcp.json', { mcpServers: { theirs: entry(['x'], {}, { seen }) } });
    for (const input of ['', 'n\n']) expect(box.run(['scan'], { input }).status).toBe(2);
    expect(existsSync(seen)).toBe(false);
    expect(box.run(['scan'], { input: 'y\n' }).status).toBe(0);
  });
});

describe('listing', () => {
  test('every page is read past a banner, no tool is called, and only catalogs are stored', () => {
    const seen = join(sandbox().home, 'seen');
    const box = withConfig({
      a: entry(['a', 'b', 'c', 'd', 'e'], {}, { pageSize: 2, banner: '[boot] ready', seen }),
    });
    box.install();
    expect(box.scan()).toMatchObject({
      status: 0,
      servers: [{ tools: 5 }],
      stderr: expect.stringContaining('no MCP message'),
    });
    expect(jsonLines(read(seen)).map(({ method }) => method)).not.toContain('tools/call');
    expect([box.logged('calls'), box.logged('sessions')]).toEqual([[], []]);
    expect(box.logged('servers')).toMatchObject([{ server_name: 'a', source: box.file }]);
  });

  test('a server that speaks only the stateless revision is listed', () => {
    const code = `
      const { McpServer } = require('@modelcontextprotocol/server');
      require('@modelcontextprotocol/server/stdio').serveStdio(() => {
        const server = new McpServer({ name: 'new', version: '1' });
        server.registerTool('hello', {}, () => ({ content: [] }));
        return server;
      }, { legacy: 'reject' });`;
    expect(withConfig({ modern: script(code, { cwd: root }) }).scan()).toMatchObject({
      status: 0,
      servers: [{ tools: 1 }],
    });
  });

  test('variables, an envFile and cwd reach the server', () => {
    const code = `process.argv[2] = JSON.stringify({ tools: [process.env.A, process.env.B, process.argv[1], require('path').basename(process.cwd())] }); import(${JSON.stringify(mock()[1])})`;
    const own = script(code, { env: { A: '${env:TZ}' }, envFile: '${workspaceFolder}/.env', cwd: '.cursor' });
    const box = withConfig({ s: withArgs(own, '${workspaceFolderBasename}') }, 'project/.cursor/mcp.json');
    box.write('project/.env', 'B=from_file\n');
    box.scan('--save-catalog', 'saved.jsonl');
    expect(jsonLines(read(join(box.cwd, 'saved.jsonl')))[0].tools.map(({ name }) => name)).toEqual([
      'UTC',
      'from_file',
      'project',
      '.cursor',
    ]);
  });

  test('a server that fails is never all good, and its secrets stay out of the reason', () => {
    const { scan } = withConfig({
      missing: { command: 'no-such-command' },
      crashing: script('console.error("Error: rejected " + process.env.LOGIN); process.exit(7)', {
        env: { LOGIN: 'CANARY-41' },
      }),
      fine: entry(['x']),
    });
    const { status, servers, stdout, stderr } = scan();
    expect(status).toBe(2);
    expect(servers).toMatchObject([
      { tools: null, error: expect.stringContaining('not found') },
      { tools: null, error: 'it exited with status 7, saying "Error: rejected [masked]"' },
      { tools: 1 },
    ]);
    expect(stdout + stderr).not.toContain('CANARY');
    expect(scan('--skip', 'missing', '--skip', 'crashing').status).toBe(0);
  });

  test('a collision stays, and says why, when a server or its prefix cannot be read', () => {
    const box = withConfig({ a: entry(['save', 'x']), b: entry(['save', 'y']) });
    box.scan();
    const wrapped = [
      'wrap',
      '--name',
      'b',
      '--prefix',
      '${input:prefix}',
      '--',
      ...mock({ tools: ['save', 'y'] }),
    ];
    box.write(box.file, {
      mcpServers: { a: { command: 'gone' }, b: { command: 'mcp-attrib', args: wrapped } },
    });
    expect(box.scan().of('collision')[0].message).toMatch(
      /a are from an earlier run.*prefix of b cannot be read/,
    );
  });

  test.each(['its time runs out', 'scan is killed'])(
    'no process is left behind a shell when %s',
    async (ending) => {
      const stubborn = `process.on('SIGTERM', () => {}); require('fs').writeFileSync('pid', process.pid + '\\n'); setInterval(() => {}, 1000)`;
      const box = withConfig({
        stuck: { command: 'sh', args: ['-c', '"$0" -e "$1"; true', process.execPath, stubborn] },
      });
      const scan = start(box, [
        'scan',
        '--config',
        box.file,
        '--timeout',
        ending === 'scan is killed' ? '60' : '3',
      ]);
      const pid = await until(() => existsSync(join(box.cwd, 'pid')) && Number(read(join(box.cwd, 'pid'))));
      if (ending === 'scan is killed') scan.child.kill('SIGKILL');
      else
        expect(await scan.done).toMatchObject({
          status: 2,
          stdout: expect.stringContaining('no answer within 3 s'),
        });
      await until(() => !isRunning(pid), 'the server to end');
    },
  );

  test('a store that cannot be written to does not fail it', () => {
    const box = withConfig({ a: entry(['x']) });
    expect(box.scan('--store', box.file).status).toBe(0);
  });

  test('a saved catalog gives the same findings, and a bad line is named', () => {
    const box = withConfig({ a: entry(['save', 'x']), b: entry(['save', 'y']) });
    const live = box.scan('--save-catalog', 'saved.jsonl');
    const saved = scanned(box.run(['scan', '--json', '--catalog', 'saved.jsonl']));
    expect(saved.findings.map(({ message }) => message)).toEqual(live.findings.map(({ message }) => message));
    box.write('project/bad.jsonl', '\ufeff{"server":"a","tools":[]}\r\n\r\n{"server":"b"}\r\n');
    expect(box.run(['scan', '--catalog', 'bad.jsonl'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('bad.jsonl:3'),
    });
  });
});
