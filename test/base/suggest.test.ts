import { expect, test } from 'vitest';
import { closestName, didYouMean } from '../../src/base/suggest.ts';

const known = ['github', 'github-work', 'gitlab', 'db-prod', 'linear-server'];

test.each([
  ['gihtub', 'github'],
  ['GitHub', 'github'],
  ['github_work', 'github-work'],
  ['dbprod', 'db-prod'],
  ['linear', 'linear-server'],
  ['slack', undefined],
  ['db', undefined],
])('%s is taken for %s', (typed, meant) => {
  expect(closestName(typed, known)).toBe(meant);
});

test('nothing is suggested where no name is close', () => {
  expect(didYouMean('gitlub', ['gitlab'])).toBe(' Did you mean gitlab?');
  expect(didYouMean('x'.repeat(100_000), known)).toBe('');
});
