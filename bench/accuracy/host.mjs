// A simulated client. It delivers calls to real wrappers, and writes the transcript that such a client would.
import { hash } from 'node:crypto';
import { answer } from './world.mjs';

export class Host {
  /** Every call with the truth about it. Only the scoring reads this. */
  calls = [];
  transcript = [];

  constructor(run, wrappers) {
    Object.assign(this, { run, wrappers, isFlat: run.scenario.winner !== undefined });
  }

  record(role, content) {
    const message = { role, content };
    const line = {
      type: role,
      sessionId: 'simulated',
      cwd: this.run.home,
      timestamp: new Date().toISOString(),
      message,
    };
    this.transcript.push(this.isFlat ? message : line);
  }

  prompt(text) {
    this.record('user', text);
  }

  async call({ job, tool, args, to, meant }) {
    const { scenario, servers, sendsIds, dice } = this.run;
    const reached = scenario.misdelivers ? 0 : to;
    const call = { tool, to, meant, reached, answer: answer(this.run, reached, job, tool, args) };
    const number = this.calls.push(call);
    const id = `toolu_${hash('sha256', `${dice.seed} ${number}`).slice(0, 24)}`;
    const name = this.isFlat ? tool : `mcp__${servers[to].name}__${tool}`;
    const { text, isError } = call.answer;

    this.record('assistant', [{ type: 'tool_use', id, name, input: args }]);
    const result = { content: [{ type: 'text', text }], isError };
    const _meta = { result, 'claudecode/toolUseId': sendsIds ? id : undefined };
    await this.wrappers[reached].call(number, { name: tool, arguments: args, _meta });
    this.record('user', [{ type: 'tool_result', tool_use_id: id, content: text, is_error: isError }]);
    return call;
  }
}
