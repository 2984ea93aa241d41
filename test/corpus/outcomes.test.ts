import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readLines } from '../../bench/accuracy/product.mjs';
import { resultOf } from '../../bench/accuracy/recorded.mjs';
import { findMismatch } from '../../src/model/mismatch.ts';
import { outcomeOfText } from '../../src/model/outcome.ts';
import { publicData } from './data.ts';

const unflagged = readLines(join(publicData, 'runs.jsonl'))
  .flatMap(({ calls }) => calls)
  .filter(({ is_error }) => is_error === false);

function toolsReadAs(outcome, calls) {
  const counts = {};
  for (const { tool } of calls.filter((call) => outcomeOfText(resultOf(call)) === outcome))
    counts[tool] = (counts[tool] ?? 0) + 1;
  return counts;
}

test("failures without a flag are recognised, except a validator's report on a diagram", () => {
  const failures = unflagged.filter(({ error_in_text }) => error_in_text);
  expect(failures).toHaveLength(20);
  expect(toolsReadAs('ok', failures)).toEqual({ validateMermaid: 2 });
  expect(toolsReadAs('empty', failures)).toEqual({});
});

// Model-labelled: the document did not exist, no file matched, and no station was near.
test('no result with content is read as failed or empty', () => {
  const others = unflagged.filter(({ error_in_text }) => !error_in_text);
  expect(toolsReadAs('soft_error', others)).toEqual({ get_document_info: 1 });
  expect(toolsReadAs('empty', others)).toEqual({ search_files: 3, find_ev_charging_stations: 4 });
});

test('no result seems to ignore an argument', () => {
  expect(unflagged.filter(({ args, result_head }) => findMismatch(args, result_head))).toEqual([]);
});
