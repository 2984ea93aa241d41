import { expect, test } from 'vitest';
import { judgeRecordedRuns } from '../../bench/accuracy/recorded.mjs';
import { publicData } from './data.ts';

test('of recorded runs, just the misaddressed calls are wrong, and none is suspect', async () => {
  const { recorded, calls } = await judgeRecordedRuns(publicData);
  const having = (verdict) => calls.filter((call) => call.verdict === verdict);
  expect(calls).toHaveLength(recorded);
  expect(having('wrong')).toEqual(calls.filter(({ misaddressed }) => misaddressed));
  expect(
    having('wrong')
      .map(({ meant_server }) => meant_server)
      .sort(),
  ).toEqual(['web3-research-mcp', 'word-document-server']);
  expect(having('suspect')).toEqual([]);
  expect(having('right')).toEqual([]);
});
