import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../support/sandbox.ts';

const tell = (story) => execFileSync(process.execPath, [join(root, story)], { encoding: 'utf8' });

test('npm start finds a wrong write and stops the next, on one page', () => {
  const { start } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).scripts;
  const output = tell(start.split(' ').at(-1));
  expect(output).toContain('went to site-prod, but was likely meant for site-staging');
  expect(output).toContain('site-staging: index.html  pricing.html\nsite-prod: index.html  sale.html\n');
  // In a fresh clone npm adds about a dozen lines, and the whole should stay under 80.
  expect(output.split('\n').length).toBeLessThan(65);
});

const PUNCHLINES = {
  'fix-collisions.mjs': /error collision: github and gitlab.*No names collide.*byte for byte/s,
  'log-calls.mjs': /"server_name":"personal-files","tool_name":"read_text_file".*Needs attention/s,
  'reference-week.mjs': /likely meant for github.*After\s+them:\s+none\s+of\s+50/s,
};

test.for(Object.entries(PUNCHLINES))('%s runs to its end', ([name, punchline]) => {
  expect(tell(`examples/tour/${name}`)).toMatch(punchline);
});
