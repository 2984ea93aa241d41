// Replays a bad week on eight stand-in servers, before and after prefixes.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { replayWeek, writeConfig } from '../reference-week/week.mjs';
import { inScratchHome, lastParagraph, say } from './stage.mjs';

await inScratchHome(async ({ cwd, env, run, quietly }) => {
  const config = join(cwd, 'mcp.json');
  writeConfig(config);
  run('install --config mcp.json --client flat --yes', { pick: lastParagraph });
  say('50 calls to 87 tools, three of which share a name. 11 calls go astray, and none raises an error.');
  const transcript = await replayWeek(config, { env, cwd });
  run('report');

  say('The wire alone cannot tell that the issue was misfiled.');
  run('calls --tool create_issue');
  const { id } = JSON.parse(quietly('calls --tool create_issue --json').stdout);
  say('The transcript knows what the user asked for.');
  writeFileSync(join(cwd, 'transcript.json'), JSON.stringify(transcript));
  run('import transcript.json');
  run(`explain ${id}`);
  run(`label ${id} wrong --meant github`);

  say('The cure, and the same week again.');
  run('install --config mcp.json --client flat --prefix all --yes', { pick: lastParagraph });
  await replayWeek(config, { env, cwd });
  run('report');
});
