import { expect, test } from 'vitest';
import { outcomeOfText } from '../../src/model/outcome.ts';

test.each([
  'Error: ENOENT: no such file or directory',
  'Error executing tool get_page: 404',
  'Failed to reach the database',
  "Input validation error: 'path' is required",
  '{"error":"not_found"}',
  '{"ok":false,"error":"channel_not_found"}',
])('%j is plainly a failure', (text) => {
  expect(outcomeOfText(text)).toBe('soft_error');
});

test.each(['', ' \n', '[]', '{}', 'No results found.', '{"total_count":0,"items":[]}'])(
  '%j is empty',
  (text) => {
    expect(outcomeOfText(text)).toBe('empty');
  },
);

test.each(
  [
    '0',
    'false',
    'Error handling in Rust',
    'Standard error: 0.03',
    'ERROR: disk full\nINFO: retrying',
    `Error: ${'a long report '.repeat(400)}`,
    '{"id":7,"status":"error","message":"the build broke"}',
    '{"error":null,"data":[1]}',
    '{"name":"api","labels":[]}',
    'No results found for "pol". Did you mean:\n- pool',
  ].map((text) => ({ text })),
)('$text is content', ({ text }) => {
  expect(outcomeOfText(text)).toBe('ok');
});
