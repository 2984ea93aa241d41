import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify as toYaml } from 'yaml';
import { editText } from '../../src/configs/formats/edit.ts';
import { json } from '../../src/configs/formats/json.ts';
import { toml } from '../../src/configs/formats/toml.ts';
import { yaml } from '../../src/configs/formats/yaml.ts';

const word = fc.oneof(
  fc.constantFrom(
    '-y',
    '--',
    'true',
    '1.0',
    '',
    'a, b',
    '# x',
    '// y',
    'C:\\a "b"',
    "it's",
    'a: b',
    ']',
    'ñ漢🙂',
    'a\nb',
  ),
  fc.string({ maxLength: 6 }),
);
const key = fc.constantFrom('command', 'args', 'env', 'url', 'X-Key', 'a.b', 'two words', 'on');
const plain = { noNullPrototype: true };
const value = fc.oneof(
  word,
  fc.array(word, { maxLength: 4 }),
  fc.dictionary(key, word, { maxKeys: 3, ...plain }),
);
const entry = fc.dictionary(key, value, { maxKeys: 4, ...plain }).map((rest) => ({ name: 'n', ...rest }));
const config = (a) => ({ servers: { a, other: { args: ['untouched'] } } });

const q = JSON.stringify;
const inline = (v) =>
  typeof v === 'string'
    ? q(v)
    : Array.isArray(v)
      ? `[${v.map(inline).join(', ')}]`
      : `{ ${pairs(v).join(', ')} }`;
const pairs = (map, lead = '') => Object.entries(map).map(([k, v]) => `${lead}${q(k)} = ${inline(v)}`);
const isMap = (v) => typeof v === 'object' && !Array.isArray(v);
const tables = (map, path) => {
  const members = Object.entries(map);
  return [
    ...(path ? [`[${path}]`] : []),
    ...pairs(Object.fromEntries(members.filter(([, v]) => !isMap(v)))),
    ...members.filter(([, v]) => isMap(v)).flatMap(([k, v]) => tables(v, path ? `${path}.${q(k)}` : q(k))),
  ];
};
const commented = (lines, mark) =>
  lines.map((line, index) => `${line} ${mark} note ${index}, kept`).join('\n');
const yamlOf = (v, options = {}) =>
  toYaml(v, { blockQuote: false, lineWidth: 0, defaultStringType: 'QUOTE_DOUBLE', ...options });

const writers = [
  ['compact JSON', json, q],
  ['JSON with tabs and trailing commas', json, (v) => q(v, null, '\t').replace(/(["\]}])\n/g, '$1,\n')],
  ['JSON with comments', json, (v) => commented(q(v, null, 2).split('\n'), '//')],
  ['YAML blocks', yaml, (v) => toYaml(v)],
  [
    'YAML with unindented lists and comments',
    yaml,
    (v) => commented(yamlOf(v, { indentSeq: false }).trimEnd().split('\n'), '#'),
  ],
  ['YAML flow', yaml, (v) => yamlOf(v, { collectionStyle: 'flow' })],
  ['TOML tables with comments', toml, (v) => commented(tables(v, ''), '#')],
  ['TOML inline tables', toml, (v) => ['[servers]', ...pairs(v.servers)].join('\n')],
  [
    'TOML dotted keys',
    toml,
    (v) => ['[servers]', ...Object.entries(v.servers).flatMap(([k, e]) => pairs(e, `${k}.`))].join('\n'),
  ],
];

describe.each(writers)('%s', (_name, format, write) => {
  const edit = (text, after) => editText(text, format, format.parse(text), after);
  const lineEnd = fc.constantFrom('\n', '\r\n');

  test('any change to an entry gives text that parses to it, with the same line ends', () => {
    fc.assert(
      fc.property(entry, entry, lineEnd, (before, after, eol) => {
        const text = write(config(before)).replaceAll('\n', eol);
        const edited = edit(text, config(after));
        // A TOML table cannot turn into a list or a word, which no command asks for.
        fc.pre(format !== toml || !Object.keys(after).some((k) => isMap(before[k]) && !isMap(after[k])));
        expect(q(format.parse(edited).servers.other)).toBe('{"args":["untouched"]}');
        expect(format.parse(edited)).toEqual(config(after));
        if (text.includes('\r\n')) expect(edited).not.toMatch(/(?<!\r)\n/);
      }),
    );
  });

  test('putting words before the arguments and taking them out again restores every byte', () => {
    const words = fc.array(word, { minLength: 1, maxLength: 4 });
    fc.assert(
      fc.property(
        entry,
        fc.option(words, { nil: undefined }),
        words,
        lineEnd,
        ({ args: _, ...rest }, args, added, eol) => {
          const before = config({ ...rest, ...(args && { args }) });
          const text = write(before).replaceAll('\n', eol);
          const edited = edit(text, config({ ...rest, args: [...added, ...(args ?? [])] }));
          expect(edited.match(/note \d+, kept/g)).toEqual(text.match(/note \d+, kept/g));
          expect(edit(edited, before)).toBe(text);
        },
      ),
    );
  });
});

test('an edit that a YAML anchor would spread to another entry is refused', () => {
  const text = 'a: &shared\n  command: x\nb: *shared\n';
  expect(
    editText(text, yaml, yaml.parse(text), { a: { command: 'y' }, b: { command: 'x' } }),
  ).toBeUndefined();
});
