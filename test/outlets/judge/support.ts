import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { jsonLines, sandbox } from '../../support/sandbox.ts';

const SERVERS = ['db-prod', 'db-staging'];
const HOUR = 3_600_000;

/** A user of Claude Code with two databases, and a stand-in for their model. */
export function judgedUser() {
  const box = sandbox();
  const folder = join(box.home, 'model');
  const log = join(folder, 'prompts.jsonl');
  const command = `"${process.execPath}" "${join(import.meta.dirname, 'stand-in.mjs')}" "${folder}"`;
  let conversations = 0;

  /** A step is the user's text, or a call as `[server, args]`. Each conversation is an hour after the last. */
  function converse(steps, { daysAgo = 2 } = {}) {
    const sessionId = `conversation-${++conversations}`;
    let time = Date.now() - daysAgo * 24 * HOUR + conversations * HOUR;
    const record = (type, fields) => {
      time += 1000;
      return {
        type,
        uuid: `${time}`,
        sessionId,
        cwd: box.cwd,
        timestamp: new Date(time).toISOString(),
        ...fields,
      };
    };
    const say = (role, content) => record(role, { message: { role, content } });
    const addedNames = SERVERS.map((server) => `mcp__${server}__run`);
    const records = [record('attachment', { attachment: { type: 'deferred_tools_delta', addedNames } })];
    for (const [at, step] of steps.entries()) {
      const id = `toolu_01${String(conversations * 10_000 + at).padStart(22, 'Q')}`;
      if (typeof step === 'string') records.push(say('user', step));
      else
        records.push(
          say('assistant', [{ type: 'tool_use', id, name: `mcp__${step[0]}__run`, input: step[1] ?? {} }]),
          say('user', [{ type: 'tool_result', tool_use_id: id, content: 'done' }]),
        );
    }
    return box.write(
      `.claude/projects/shop/${sessionId}.jsonl`,
      records.map((one) => `${JSON.stringify(one)}\n`).join(''),
    );
  }

  const received = () => (existsSync(log) ? jsonLines(readFileSync(log, 'utf8')) : []);

  function script(behaviour) {
    box.write('model/script.json', behaviour);
    rmSync(log, { force: true });
  }

  function judge(behaviour = {}, ...args: string[]) {
    script(behaviour);
    const result = box.run(['judge', '--command', command, '--yes', ...args]);
    return { ...result, prompts: received().map(({ prompt }) => prompt) };
  }

  return { ...box, command, converse, script, received, judge, import: () => box.run(['import']) };
}

/** The lines of one of a prompt's blocks of data. */
export const block = (prompt, name) =>
  jsonLines(prompt.split(`\n<${name}>\n`)[1].split(new RegExp(`^</${name}>$`, 'm'))[0]);

export const askedIn = (prompt) => block(prompt, 'conversation').flatMap(({ id }) => id ?? []);
