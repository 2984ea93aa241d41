// Masking must take linear time: for each hostile text, 16 times the length should cost about 16 times as much.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { printRatios, root, scratch } from './support/measure.mjs';

const outfile = join(scratch, 'mask.mjs');
await build({ entryPoints: [join(root, 'src/model/privacy/mask.ts')], bundle: true, format: 'esm', outfile });
const { maskText } = await import(pathToFileURL(outfile));

const PIECES = [
  ...[
    'a',
    ' ',
    '\\',
    '"',
    "'",
    '-',
    '(',
    'a=',
    'a:',
    '://',
    '://a:',
    'a@',
    'eyJ',
    'eyJaaaaaa.',
    'sk-',
    'Bearer ',
    'Bearer a.',
    'Basic ',
  ],
  ...[
    'token=',
    'token="',
    "password '",
    'password ',
    'token:{',
    '<token>',
    '--token ',
    'curl ',
    'mysql ',
    '?key=',
    '&key=aaaaaaaaaaaaaaaa',
  ],
  ...[
    '-----BEGIN PRIVATE KEY-----',
    '(password) values (',
    '(a) values (',
    '"name":"token",',
    'Cookie: a="',
    '_token ',
    'identified by ',
  ],
];

function time(text) {
  const runs = Array.from({ length: 5 }, () => {
    const startedAt = performance.now();
    maskText(text, ['a known secret']);
    return performance.now() - startedAt;
  });
  return Math.min(...runs);
}

// A token at the end makes every pattern run, and the first piece may open something that never closes.
const text = (first, piece, length) => `${first}${piece.repeat(length / piece.length)} ghp_${'a'.repeat(36)}`;
const rows = PIECES.flatMap((piece) =>
  ['', 'Bearer ', 'token=', '(password) values ('].map((first) => {
    const [short, long] = [4096, 65_536].map((length) => time(text(first, piece, length)));
    return [
      `${JSON.stringify(first)}, then ${JSON.stringify(piece)} to 64 KiB, against 16 × 4 KiB`,
      long,
      16 * short,
      'ms',
      2,
    ];
  }),
);
const worst = (figure) => rows.toSorted((a, b) => figure(b) - figure(a))[0];
console.log(`Of ${rows.length} hostile texts, the one that grew fastest and the slowest:\n`);
printRatios([worst(([, long, short]) => long / short), worst(([, long]) => long)]);
