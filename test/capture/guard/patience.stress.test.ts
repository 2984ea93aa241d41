import { expect, test } from 'vitest';
import { sandbox } from '../../support/sandbox.ts';
import { accept, guarded, textOf, writeRules } from './support.ts';

test('a client that never answers a question gets a refusal, and a late yes sends nothing', async () => {
  const box = sandbox();
  writeRules(box, { protect: 'prod' });
  const prod = await guarded(box, 'prod', () => undefined);
  expect(textOf(await prod.call('create_issue'))).toContain('did not approve');
  prod.send({ id: prod.questions[0].id, ...accept() });
  await prod.close();
  expect(prod.messages().map(({ method }) => method)).toEqual(['initialize', 'tools/list']);
}, 120_000);
