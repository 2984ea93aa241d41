import { expect, test } from 'vitest';
import { sandbox } from '../../support/sandbox.ts';
import { wrappedMock } from '../../support/wrapper.ts';

test("after /clear, a call has the transcript's conversation and not the one that its server started in", async () => {
  const box = sandbox();
  const env = { CLAUDE_CODE_SESSION_ID: 'before-clear' };
  const wrapper = await wrappedMock(box, 'notes', ['add'], ['--client', 'claude-code'], { env });
  const line = (type, content) => {
    const timestamp = new Date().toISOString();
    const message = { role: type, content: [content] };
    return `${JSON.stringify({ type, uuid: type, sessionId: 'after-clear', cwd: box.cwd, timestamp, message })}\n`;
  };
  const asked = line('assistant', { type: 'tool_use', id: 'toolu_1', name: 'mcp__notes__add', input: {} });
  await wrapper.call('add', {}, { 'claudecode/toolUseId': 'toolu_1' });
  const answered = line('user', { type: 'tool_result', tool_use_id: 'toolu_1', content: 'ran add' });
  await wrapper.close();
  expect(box.run(['import', box.write('after-clear.jsonl', asked + answered)]).status).toBe(0);
  expect(box.calls()).toMatchObject([{ origin: 'both', conversation_id: 'after-clear' }]);
});
