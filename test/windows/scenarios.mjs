// What windows.test.ts runs inside wine. It uses nothing of wine's: node scenarios.mjs NAME
import assert from 'node:assert/strict';
import { execFileSync, execSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

const node = process.execPath;
const root = join(import.meta.dirname, '../..');
const cli = join(root, 'dist/cli.cjs');
const home = mkdtempSync(join(tmpdir(), 'a home '));
const env = {
  PATH: [join(home, 'bin'), process.env.PATH].join(delimiter),
  PATHEXT: process.env.PATHEXT,
  COMSPEC: process.env.COMSPEC,
  SYSTEMROOT: process.env.SYSTEMROOT,
  NODE_SKIP_PLATFORM_CHECK: '1',
  HOME: home,
  USERPROFILE: home,
  APPDATA: join(home, 'AppData/Roaming'),
  LOCALAPPDATA: join(home, 'AppData/Local'),
};
const surroundings = { cwd: home, env, encoding: 'utf8', stdio: 'pipe', maxBuffer: 1 << 28 };

function write(path, content) {
  const file = join(home, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content));
  return file;
}

const run = (...args) => execFileSync(node, [cli, ...args], surroundings);
const calls = () => run('calls', '--json').split('\n').filter(Boolean).map(JSON.parse);
const serversIn = (config) => JSON.parse(readFileSync(config, 'utf8')).mcpServers;
const mock = () => ({ command: node, args: [join(root, 'test/support/mock-server.mjs'), '{}'] });
const wrapped = (name, { command, args }, ...flags) => ({
  command: node,
  args: [cli, 'wrap', '--name', name, ...flags, '--', command, ...args],
});
const behindCmd = ({ command, args }) => ({ command: 'cmd.exe', args: ['/c', command, ...args] });

/** The command as npm installs it on Windows. */
const installCommand = () => write('bin/mcp-attrib.cmd', `@"${node}" "${cli}" %*\r\n`);

async function connect(entry, clientName = 'flat-host') {
  const transport = new StdioClientTransport({
    ...entry,
    env: { ...env, ...entry.env },
    cwd: home,
    stderr: 'pipe',
  });
  const client = new Client({ name: clientName, version: '1' });
  let stderr = '';
  transport.stderr.on('data', (chunk) => {
    stderr += chunk;
  });
  await client.connect(transport).catch((error) => assert.fail(`${error.message}: ${stderr}`));
  const { tools } = await client.listTools();
  return {
    pid: transport.pid,
    tools: tools.map(({ name }) => name),
    stderr: () => stderr,
    call: async (name, args = {}) => (await client.callTool({ name, arguments: args })).content[0].text,
    close: () => client.close(),
  };
}

const connectAll = (entries) => Promise.all(entries.map((entry) => connect(entry)));
const closeAll = (servers) => Promise.all(servers.map((server) => server.close()));

const scenarios = {
  async mainJob() {
    const filesystem = join(root, 'node_modules/@modelcontextprotocol/server-filesystem/dist/index.js');
    // `scan` gives a server only what its entry sets, and Node needs this variable to start under wine.
    const entry = { command: node, args: [filesystem, home], env: { NODE_SKIP_PLATFORM_CHECK: '1' } };
    const original = JSON.stringify({ mcpServers: { files: entry } });
    const config = write('mcp.json', original);
    run('install', '--config', config, '--client', 'flat', '--yes');
    run('scan', '--config', config, '--client', 'flat');
    const files = await connect(serversIn(config).files);
    assert.match(await files.call('list_directory', { path: home }), /mcp\.json/);
    await files.close();
    const report = JSON.parse(run('report', '--json'));
    assert.deepEqual([report.calls, report.servers[0].server_name, report.anomalies], [1, 'files', []]);
    run('doctor', '--config', config);
    run('uninstall', '--config', config, '--yes');
    assert.equal(readFileSync(config, 'utf8'), original);
  },

  async sixAtOnce() {
    const names = [...'abcdef'];
    const servers = await connectAll(names.map((name) => wrapped(name, mock(), '--prefix', `${name}_`)));
    await Promise.all(servers.map((server) => server.call(server.tools[0])));
    await closeAll(servers);
    assert.equal(servers.map((server) => server.stderr()).join(''), '');
    const logged = calls().map(
      ({ server_name, outcome, rivals }) => `${server_name} ${outcome} ${rivals.length}`,
    );
    assert.deepEqual(
      logged.sort(),
      names.map((name) => `${name} ok 5`),
    );
  },

  async cmdLauncher() {
    const given = ['a b', 'C:\\some folder\\file', '--flag=x'];
    const preload = write(
      'note.cjs',
      "require('fs').writeFileSync('argv', JSON.stringify(process.argv.slice(3)));",
    );
    write('bin/launch.cmd', `@"${node}" --require "${preload}" "${mock().args[0]}" {} %*\r\n`);
    const server = await connect(wrapped('launched', { command: 'launch', args: given }));
    assert.equal(await server.call('echo'), 'ran echo');
    await server.close();
    assert.deepEqual(JSON.parse(readFileSync(join(home, 'argv'), 'utf8')), given);
    assert.equal(calls()[0].outcome, 'ok');
  },

  async peersBehindCmd() {
    installCommand();
    const config = write('my servers.json', { mcpServers: { direct: mock(), indirect: mock() } });
    run('install', '--config', config, '--client', 'flat', '--on-collision', 'block', '--yes');
    const start = () => {
      const { direct, indirect } = serversIn(config);
      return connectAll([direct, behindCmd({ command: 'mcp-attrib', args: indirect.args.slice(1) })]);
    };
    const colliding = await start();
    const refusal = await colliding[1].call('echo');
    await closeAll(colliding);
    const hosts = run('query', '--sql', 'SELECT DISTINCT host FROM connections', '--json');
    assert.equal(hosts.match(/"host"/g).length, 1, hosts);
    assert.match(refusal, /stopped this call.*indirect and direct share/);

    execSync(`${/`(.+)`/.exec(refusal)[1]} --yes`, surroundings);
    const fixed = await start();
    assert.notDeepEqual(fixed[0].tools, fixed[1].tools);
    for (const server of fixed) assert.equal(await server.call(server.tools[0]), 'ran echo');
    await closeAll(fixed);
  },

  async roo() {
    write('bin/serve.cmd', `@"${node}" "${mock().args[0]}" {}\r\n`);
    const config = write(
      'AppData/Roaming/Code/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json',
      { mcpServers: { notes: { command: 'serve', args: ['my notes'] } } },
    );
    run('install', '--yes');
    const server = await connect(behindCmd(serversIn(config).notes), 'Roo Code');
    assert.equal(await server.call('echo'), 'ran echo');
    await server.close();
    assert.equal(calls()[0].server_name, 'notes');
  },

  hook() {
    const settings = write('.claude/settings.json', '{}');
    const store = join(home, 'my store');
    run('install', '--yes', '--store', store);
    const [{ command }] = JSON.parse(readFileSync(settings, 'utf8')).hooks.PreToolUse[0].hooks;
    const event = { hook_event_name: 'PreToolUse', session_id: 's', tool_use_id: 'toolu_1', cwd: home };
    const input = JSON.stringify({ ...event, tool_name: 'mcp__db__query', tool_input: {} });
    execSync(command, { ...surroundings, input });
    assert.equal(JSON.parse(run('calls', '--json', '--store', store)).server_name, 'db');
    run('uninstall', '--yes', '--store', store);
    assert.equal(readFileSync(settings, 'utf8'), '{}');
  },

  async killedWithLongJournal() {
    const server = await connect(wrapped('busy', mock()));
    const hanging = server.call('echo', { hang: true }).catch(() => {});
    const journals = join(home, '.mcp-attrib/journals');
    const numbers = Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`argument_${n}`, n]));
    let made = 0;
    for (let longest = 0; ; ) {
      made += (await Promise.all(Array.from({ length: 50 }, () => server.call('echo', numbers)))).length;
      const { size } = statSync(join(journals, readdirSync(journals)[0]));
      if (size < longest) break;
      longest = size;
      assert.equal(server.stderr(), '');
    }
    process.kill(server.pid);
    await hanging;
    const all = calls();
    assert.equal(all.length, made + 1);
    assert.deepEqual([all[0].outcome, all[0].args_summary], ['unanswered', { hang: true }]);
  },
};

const [name] = process.argv.slice(2);
await scenarios[name]();
console.log(`${name} passed on ${process.platform}`);
