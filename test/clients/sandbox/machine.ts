// One user's machine: a scratch home and project, a client configured with some servers, and the built product.
// Every command runs in the sandbox.
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, extname, join } from 'node:path';
import * as toml from '@decimalturn/toml-patch';
import * as yaml from 'yaml';
import { installNode22, installPackages, npm } from '../../support/packages.ts';
import { cli, root } from '../../support/sandbox.ts';
import type { Adapter } from '../adapters/adapter.ts';
import type { Call, Conversation } from '../model/model.ts';
import { type Output, runSandboxed } from './bubblewrap.ts';
import type { Job } from './host.ts';
import { launchFor, readReceivedCalls, type Server, writeServer } from './servers.ts';

const COMMAND_TIMEOUT_MS = 300_000;
const FORMATS = {
  '.json': { parse: JSON.parse, stringify: (value) => `${JSON.stringify(value, null, 2)}\n` },
  '.toml': toml,
  '.yaml': yaml,
};

async function installClient({ packages }: Adapter): Promise<string> {
  if (!process.env.MCP_ATTRIB_TEST_NEWEST) return installPackages(packages);
  const newest = {};
  for (const name of Object.keys(packages)) newest[name] = (await npm(['view', name, 'version'])).trim();
  console.log('The newest releases:', newest);
  return installPackages(newest);
}

export type Machine = Awaited<ReturnType<typeof createMachine>>;

export async function createMachine(adapter: Adapter, servers: Server[]) {
  const node = await installNode22();
  const packages = await installClient(adapter);
  const parent = process.env.MCP_ATTRIB_TEST_KEEP || homedir();
  mkdirSync(parent, { recursive: true });
  const folder = realpathSync(mkdtempSync(join(parent, `${adapter.profile}-`)));
  const path = (file: string) => join(folder, file);
  const modules = join(packages, 'node_modules');
  const { config } = adapter;
  const written = new Set<string>();
  let jobs = 0;

  const sandbox = {
    folder,
    readable: [dirname(node), packages, root, realpathSync(join(root, 'node_modules'))],
    cwd: path('project'),
    env: {
      HOME: path('home'),
      PATH: [path('bin'), dirname(node), '/usr/bin', '/bin'].join(':'),
      LANG: 'C.UTF-8',
      TERM: 'xterm',
      NO_COLOR: '1',
      NODE_COMPILE_CACHE: '/tmp/compile-cache',
      ...adapter.env,
    },
  };

  /** Runs a command in the project. The job and its output stay in `jobs/`, for whoever looks into a failure. */
  async function run(command: string[], model?: Job['model']): Promise<Output> {
    const job = path(`jobs/${++jobs}`);
    writeFileSync(`${job}.json`, JSON.stringify({ command, servers: path('servers'), model } satisfies Job));
    const host = [node, '--no-warnings', join(import.meta.dirname, 'host.ts'), `${job}.json`];
    const output = await runSandboxed(sandbox, host, COMMAND_TIMEOUT_MS);
    writeFileSync(
      `${job}.log`,
      `$ ${command.join(' ')}\n${output.stdout}${output.stderr}exit ${output.status}\n`,
    );
    return output;
  }

  async function succeed(command: string[], model?: Job['model']): Promise<string> {
    const { status, stdout, stderr } = await run(command, model);
    if (status !== 0) throw new Error(`${command.join(' ')} exited with ${status}:\n${stdout}${stderr}`);
    return stdout;
  }

  const readText = (file: string) => readFileSync(path(file), 'utf8');
  const read = (file: string) => FORMATS[extname(file)].parse(readText(file));

  /** Anything but a string is serialized as the file's extension says. */
  function write(file: string, content: string | object): void {
    mkdirSync(dirname(path(file)), { recursive: true });
    writeFileSync(
      path(file),
      typeof content === 'string' ? content : FORMATS[extname(file)].stringify(content),
    );
    written.add(file);
  }

  function edit(file: string, change: (content) => void): void {
    const content = read(file);
    change(content);
    write(file, content);
  }

  function readEntries() {
    const entries = read(config.file)[config.root];
    return config.isList ? Object.fromEntries(entries.map(({ name, ...entry }) => [name, entry])) : entries;
  }

  /** Changes the client's entries as a user would, given as an object by their keys. */
  function editEntries(change: (entries) => void): void {
    const entries: Record<string, object> = readEntries();
    change(entries);
    const list = Object.entries(entries).map(([name, entry]) => ({ name, ...entry }));
    edit(config.file, (content) => Object.assign(content, { [config.root]: config.isList ? list : entries }));
  }

  const machine = {
    adapter,
    servers,
    modules,
    path,
    run,
    succeed,
    write,
    edit,
    readEntries,
    editEntries,
    /** The text of every file that the test has written. */
    readConfigs: () => Object.fromEntries([...written].map((file) => [file, readText(file)])),
    readReceivedCalls: () => servers.flatMap((server) => readReceivedCalls(path('servers'), server)),
    /** Starts the client once, with a model that makes these calls. */
    async converse(prompt: string, calls: Call[]): Promise<Conversation> {
      const record = `jobs/${jobs + 1}.conversation.json`;
      const script = { api: adapter.api, prompt, calls };
      const output = await succeed(adapter.command(modules, prompt), { script, record: path(record) });
      const conversation: Conversation = read(record);
      if (!conversation.finished)
        throw new Error(`The model did not get to the end of its script:\n${output}`);
      return conversation;
    },
  };

  for (const name of ['home', 'project', 'tmp', 'bin', 'servers', 'jobs']) mkdirSync(path(name));
  symlinkSync(cli, path('bin/mcp-attrib'));
  write(config.file, { ...config.settings, [config.root]: config.isList ? [] : {} });
  for (const server of servers) writeServer(path('servers'), server);
  editEntries((entries) => {
    for (const server of servers) entries[server.name] = config.entry(launchFor(path('servers'), server));
  });
  await succeed(['git', 'init', '--quiet']);
  adapter.prepare?.(machine);
  return machine;
}
