// Finds the tool names that real servers share, and cures them with prefixes. GitHub and GitLab only list their tools.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startFlatHost } from '../flat-host.mjs';
import { inScratchHome, lastParagraph, realServer, say } from './stage.mjs';

await inScratchHome(async ({ cwd, env, run }) => {
  const [work, personal] = ['work', 'personal'].map((name) =>
    mkdirSync(join(cwd, name), { recursive: true }),
  );
  const mcpServers = {
    github: realServer('github', [], { GITHUB_PERSONAL_ACCESS_TOKEN: 'dummy-token' }),
    gitlab: realServer('gitlab', [], { GITLAB_PERSONAL_ACCESS_TOKEN: 'dummy-token' }),
    work: realServer('filesystem', [work]),
    personal: realServer('filesystem', [personal]),
  };
  const config = join(cwd, 'mcp.json');
  const original = JSON.stringify({ mcpServers }, null, 2);
  writeFileSync(config, original);

  run('scan --config mcp.json --client flat', { exit: 1 });
  run('install --config mcp.json --client flat --prefix auto --yes', { pick: lastParagraph });
  run('scan --config mcp.json --client flat');

  say('The client calls work_list_allowed_directories, and the server gets it under its own name.');
  const host = await startFlatHost(config, { env, cwd });
  console.log((await host.call('work_list_allowed_directories', {})).content[0].text);
  await host.close();
  run('calls');

  run('uninstall --config mcp.json --yes', { pick: lastParagraph });
  if (readFileSync(config, 'utf8') !== original) throw new Error('uninstall did not restore the config');
  say('mcp.json is again byte for byte what it was.');
});
