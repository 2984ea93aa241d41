// Stands in for a model's command. It keeps each prompt in the folder that it is given, and answers as script.json there says.
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

const folder = process.argv[2];
const prompt = readFileSync(0, 'utf8');
const script = JSON.parse(readFileSync(join(folder, 'script.json'), 'utf8'));
const log = join(folder, 'prompts.jsonl');
appendFileSync(log, `${JSON.stringify({ prompt, pid: process.pid })}\n`);
const ids = [...prompt.matchAll(/^\{"id":"([^"]+)"/gm)].map(([, id]) => id);

while (readFileSync(log, 'utf8').split('\n').length <= (script.waitForPrompts ?? 0)) await setTimeout(20);
if (script.hangsOn && prompt.includes(script.hangsOn)) await setTimeout(60_000);
const answer = JSON.stringify(
  { calls: ids.map((id) => ({ id, verdict: 'right', ...script.answer })) },
  null,
  2,
);
process.stdout.write(
  script.echoes ? prompt : (script.output ?? `Here you are:\n\`\`\`json\n${answer}\n\`\`\`\n`),
);
process.stderr.write(script.error ?? '');
process.exitCode = script.error ? 1 : 0;
