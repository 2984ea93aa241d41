import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readPrompt } from '../../src/capture/transcripts/prompt.ts';
import { importing } from '../capture/transcripts/support.ts';
import { publicData } from './data.ts';

const folder = join(publicData, 'transcripts');
const { files } = JSON.parse(readFileSync(join(folder, 'expected.json'), 'utf8'));
const needsServers = /^opencode|openai-chat/;

function countsOf(calls) {
  const by_server = {};
  for (const { server_name, tool_name } of calls) {
    by_server[server_name] ??= {};
    by_server[server_name][tool_name] = (by_server[server_name][tool_name] ?? 0) + 1;
  }
  const ended = (outcome) => calls.filter((call) => call.outcome === outcome).length;
  return {
    calls: calls.length,
    errors: ended('error'),
    rejected: ended('rejected'),
    no_result: ended('unanswered'),
    by_server,
  };
}

test.each(Object.keys(files))('%s gives its independent counts, twice over', (name) => {
  const { nested_in_progress, ...expected } = files[name];
  const box = importing();
  const servers = Object.fromEntries(Object.keys(expected.by_server).map((server) => [server, []]));
  const args = [join(folder, name), ...(needsServers.test(name) ? ['--catalog', box.catalog(servers)] : [])];
  for (const new_calls of [expected.calls, 0]) {
    expect(box.import(...args)).toMatchObject({ calls: expected.calls, new_calls, skipped_lines: [] });
    expect(countsOf(box.logged('imported'))).toEqual(expected);
  }
});

test('no sample merges with another, and every prompt can be found again', async () => {
  const box = importing();
  const summary = box.import(folder, '--catalog', box.catalog({ github: [], 'meta-echo': [] }));
  expect(summary.calls).toBe(Object.values(files).reduce((sum, { calls }) => sum + calls, 0));
  const prompted = box.imported().filter(({ prompt }) => prompt);
  expect(prompted.length).toBeGreaterThan(25);
  for (const call of prompted) expect(await readPrompt(call)).toBeTruthy();
});

test('a server that a subagent made up is unknown, and offers nothing', () => {
  const box = importing();
  box.import(join(folder, 'claude-code/v2.1.50-subagent-no-such-tool.jsonl'));
  expect(
    box
      .imported()
      .filter((call) => call.unknown_server)
      .map((call) => call.server_name),
  ).toEqual(Array(3).fill('context7'));
  expect(box.offers().map((offer) => offer.server_name)).toEqual(['conductor']);
});
