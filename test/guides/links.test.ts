import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../support/sandbox.ts';

const docs = readdirSync(join(root, 'docs'), { recursive: true })
  .filter((name) => name.endsWith('.md'))
  .map((name) => join('docs', name));

const readProse = (file) => readFileSync(file, 'utf8').replace(/^```.*?^```/gms, '');

/** The anchors that GitHub gives to a page's headings. */
const readAnchors = (file) =>
  [...readProse(file).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  );

function readLinks(page) {
  const file = join(root, page);
  const prose = readProse(file).replace(/`[^`\n]*`/g, '');
  return [...prose.matchAll(/\]\((?![a-z]+:)([^)#]*)(?:#([^)]*))?\)/g)].map(([text, path, anchor]) => ({
    text,
    target: path ? resolve(dirname(file), path) : file,
    anchor,
  }));
}

test.for(['README.md', 'examples/README.md', ...docs])('%s has no dead link', (page) => {
  const dead = readLinks(page).filter(
    ({ target, anchor }) => !existsSync(target) || (anchor && !readAnchors(target).includes(anchor)),
  );
  expect(dead.map(({ text }) => text)).toEqual([]);
});

test('the README leads to every page', () => {
  const linked = readLinks('README.md').map(({ target }) => relative(root, target));
  expect(docs.filter((page) => !linked.includes(page))).toEqual([]);
});
