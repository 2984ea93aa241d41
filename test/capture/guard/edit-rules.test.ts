import { expect, test } from 'vitest';
import { appendRule, removeRule, replaceRule } from '../../../src/model/edit-rules.ts';
import { parseRules } from '../../../src/model/parse-rules.ts';

function seeded(seed) {
  let state = seed;
  return (below) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % below;
  };
}

/** A valid file with blanks and numbered comments between any two tokens. */
function randomFile(random) {
  const newline = random(2) ? '\n' : '\r\n';
  let comments = 0;
  const gaps = [
    () => '',
    () => ' ',
    () => `${newline}\t`,
    () => `/* note${comments++}: ], { */`,
    () => ` // note${comments++}: "a", ]${newline}`,
  ];
  const servers = Array.from({ length: random(4) }, (_, at) => `old${at}`);
  const rules = servers.flatMap((server, at) => [
    ...['{', '"tool"', ':', '"a//b,]"', ',', '"server"', ':', `"${server}"`, '}'],
    ...(at < servers.length - 1 || random(2) ? [','] : []),
  ]);
  const tokens = random(10) === 0 ? [''] : ['', '{', '"rules"', ':', '[', ...rules, ']', '}'];
  const text = tokens.map((token) => token + gaps[random(gaps.length)]()).join('');
  return { text, servers: tokens.length > 1 ? servers : [] };
}

const commentsIn = (text) => text.match(/\/\* note.*?\*\/|\/\/ note[^\r\n]*/g) ?? [];

test('no edit loses a comment, changes another rule or mixes line endings', () => {
  for (let seed = 1; seed <= 500; seed++) {
    const random = seeded(seed * 7919);
    const { text: original, servers } = randomFile(random);
    let text = original;
    for (let step = 0; step < 6; step++) {
      const [kind, at] = [servers.length > 0 ? random(3) : 0, random(servers.length || 1)];
      const rule = { tool: 'x', server: `new${step}` };
      text = [() => appendRule(text, rule), () => replaceRule(text, at, rule), () => removeRule(text, at)][
        kind
      ]();
      servers.splice(
        kind === 0 ? servers.length : at,
        Math.min(kind, 1),
        ...(kind === 2 ? [] : [rule.server]),
      );
      expect(
        parseRules(text, `seed ${seed}`).map(({ server }) => server),
        text,
      ).toEqual(servers);
      expect(commentsIn(text), text).toEqual(commentsIn(original));
      if (original.includes('\r\n')) expect(text).not.toMatch(/(?<!\r)\n/);
    }
  }
});

test('adding a rule and removing it leaves a tidy file as it was', () => {
  const text =
    '{\n    "rules": [\n        // Work.\n        { "tool": "a", "server": "work" } // Since May.\n    ]\n}\n';
  const added = appendRule(text, { protect: 'prod' });
  expect(added).toContain('"work" }, // Since May.\n        { "protect": "prod" }\n    ]');
  expect(removeRule(added, 1)).toBe(text);
});
