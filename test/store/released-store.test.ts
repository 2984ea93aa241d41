// fixtures/store-v1 was written by version 0.1.0. Never edit it: every later version must open it whole.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root, sandbox } from '../support/sandbox.ts';

test('a store of format version 1 opens with its calls, rivals, joins, labels and rules', () => {
  const box = sandbox();
  cpSync(join(root, 'test/fixtures/store-v1'), box.store, { recursive: true });

  const report = box.report();
  expect(report).toMatchObject({
    calls: 51,
    wrong_server: { contested: 13, collision_hits: 13, estimate: { sample: 2 } },
    coverage: { unreadable_lines: 0 },
  });
  expect(report.anomalies.map(({ kind }) => kind)).toEqual(['argument_ignored', 'oversized_result']);
  expect(box.calls().filter(({ origin }) => origin !== 'transcript')).toMatchObject(
    box.logged().sort((a, b) => a.ts.localeCompare(b.ts)),
  );
  expect(box.calls('--server', 'notes')).toMatchObject([
    { origin: 'transcript', args_summary: { q: 'plan' } },
  ]);
  expect(box.calls('--tool', 'create_issue')).toMatchObject([
    {
      origin: 'both',
      verdict: 'wrong',
      meant_server: 'github',
      evidence: [{ kind: 'label' }, { kind: 'prompt' }],
    },
  ]);
  const ruled = box.calls('--tool', 'list_files').find(({ args_summary }) => args_summary.bucket);
  expect(ruled.evidence).toContainEqual(expect.objectContaining({ kind: 'rule', verdict: 'right' }));
});
