import { hash } from 'node:crypto';
import { Log } from '../analysis/support.ts';

/** A page on one line, so that a test does not depend on where it wraps. */
export const unwrapped = (page) => page.replace(/\s+/g, ' ');

/** Two servers with the same tools, and a rule by which acme's issues belong on `work`. */
export function twinAccounts(fields) {
  const log = new Log();
  const [home, work] = log.servers(['home', 'work'], ['create_issue', 'search'], fields);
  log.rules({ tool: 'create_issue', args: { owner: 'acme' }, server: 'work' });
  const page = (...words) => log.box.run(words).stdout;
  const json = (...words) => JSON.parse(page(...words, '--json'));
  return { log, box: log.box, home, work, page, json };
}

/** Writes a Claude Code transcript. Each turn is a request and its calls, as [server, tool, arguments, error]. */
export function writeTranscript(box, sessionId, turns, day = '2026-03-02') {
  const lines = [];
  const add = (type, content) => {
    const timestamp = new Date(Date.parse(`${day}T12:00:00Z`) + lines.length * 1000).toISOString();
    const uuid = `${sessionId}-${lines.length}`;
    lines.push({
      type,
      uuid,
      sessionId,
      cwd: box.cwd,
      version: '2.1.0',
      timestamp,
      message: { role: type, content },
    });
  };
  for (const [request, ...calls] of turns) {
    add('user', request);
    for (const [server, tool, input, error] of calls) {
      const id = `toolu_01${hash('sha1', `${sessionId} ${lines.length}`).slice(0, 22)}`;
      add('assistant', [{ type: 'tool_use', id, name: `mcp__${server}__${tool}`, input }]);
      add('user', [
        { type: 'tool_result', tool_use_id: id, content: error ?? 'done', is_error: Boolean(error) },
      ]);
    }
  }
  box.write(
    `.claude/projects/app/${sessionId}.jsonl`,
    lines.map((line) => `${JSON.stringify(line)}\n`).join(''),
  );
}
