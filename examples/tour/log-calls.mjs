// Logs four calls to real servers, and shows the lines that they leave in the store.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startFlatHost } from '../flat-host.mjs';
import { inScratchHome, lastParagraph, realServer, say } from './stage.mjs';

await inScratchHome(async ({ cwd, env, run }) => {
  const [work, personal] = ['work', 'personal'].map((name) =>
    mkdirSync(join(cwd, name), { recursive: true }),
  );
  writeFileSync(join(work, 'plan.md'), 'Ship on Friday.\n');
  const mcpServers = {
    'work-files': realServer('filesystem', [work]),
    'personal-files': realServer('filesystem', [personal]),
    memory: realServer('memory', [], { MEMORY_FILE_PATH: join(cwd, 'memory.jsonl') }),
  };
  writeFileSync(join(cwd, 'mcp.json'), JSON.stringify({ mcpServers }, null, 2));
  run('install --config mcp.json --client flat --yes', { pick: lastParagraph });

  say('An SDK client with one table of tool names makes four calls. The first is meant for work-files.');
  const host = await startFlatHost(join(cwd, 'mcp.json'), { env, cwd });
  await host.call('read_text_file', { path: join(work, 'plan.md') });
  await host.call('write_file', {
    path: join(personal, '.env'),
    content: 'DEBUG=1\nAPI_TOKEN=not-for-the-log\n',
  });
  await host.call('create_entities', {
    entities: [{ name: 'release', entityType: 'event', observations: ['Friday'] }],
  });
  await host.call('search_nodes', { query: 'holiday' });
  await host.close();

  const calls = join(cwd, '.mcp-attrib/calls');
  console.log('\n$ cat ~/.mcp-attrib/calls/*.jsonl');
  for (const file of readdirSync(calls)) process.stdout.write(readFileSync(join(calls, file)));
  run('report --since 7d');
});
