import fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { table } from '../../src/views/terminal.ts';

test('a table of any text keeps its width and its columns in line, and splits no character', () => {
  const text = fc.string({ unit: fc.constantFrom(...'a 日😀\n\x1b', 'e\u0301'), size: 'medium' });
  const columns = [{ title: 'One' }, { title: 'Two' }, { title: 'Count', align: 'right' }];
  fc.assert(
    fc.property(fc.array(fc.tuple(text, text, fc.nat().map(String))), (rows) => {
      const drawn = table(columns, rows);
      const widths = drawn.split('\n').map((line) => stringWidth(line));
      expect(widths).toEqual(Array(rows.length + 1).fill(Math.min(80, widths[0])));
      expect(drawn.isWellFormed()).toBe(true);
    }),
  );
});

test('a long table is laid out like a short one', () => {
  const columns = [{ title: 'Name' }, { title: 'Count', align: 'right' }, { title: 'Note' }];
  const rows = [
    ['日本 😀', '1', 'x'.repeat(90)],
    ['', '1234567', ''],
  ];
  const short = table(columns, rows).split('\n');
  expect(table(columns, Array(500).fill(rows).flat()).split('\n').slice(0, 3)).toEqual(short);
  expect(short[2]).toBe('         1234567');
});
