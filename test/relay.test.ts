import { expect, test } from 'vitest';
import { sandbox } from './support/sandbox.ts';
import { wrappedMock } from './support/wrapper.ts';

test('a call is logged under its server', async () => {
  const box = sandbox();
  const wrapper = await wrappedMock(box, 'notes', ['echo']);
  await wrapper.call('echo', { text: 'hi' });
  await wrapper.close();
  expect(box.logged()).toMatchObject([
    { server_name: 'notes', tool_name: 'echo', args_summary: { text: 'hi' }, outcome: 'ok' },
  ]);
});
