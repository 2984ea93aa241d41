import { groupBy } from '../base/collections.ts';
import { asObject } from '../base/json.ts';
import { printable } from '../base/printable.ts';
import { type Launch, launchOf } from '../configs/launch.ts';
import { maskedCommand } from '../configs/masked.ts';
import { wrappingOf } from '../configs/wrapping.ts';
import type { EntryChange, LeftAlone, Plan } from '../setup/install/plan.ts';
import { paragraph, styled } from './terminal.ts';

const change = (from: string, to: string) => [
  ...(from ? [styled('red', paragraph(from, '      ', '    - '))] : []),
  ...(to ? [styled('green', paragraph(to, '      ', '    + '))] : []),
];

/** Of two command lines, the words between their common start and end. A value keeps its flag. */
function differing(from: string[], to: string[]): [string[], string[]] {
  const shorter = Math.min(from.length, to.length);
  let [head, tail] = [0, 0];
  while (head < shorter && from[head] === to[head]) head++;
  if (from[head - 1]?.startsWith('--') && !from[head]?.startsWith('--')) head--;
  while (head + tail < shorter && from.at(-1 - tail) === to.at(-1 - tail)) tail++;
  return [from.slice(head, from.length - tail), to.slice(head, to.length - tail)];
}

/** By name only: the variables of `launch` that `other` lacks. */
function variablesOnlyIn(launch: Launch, other: Launch): string {
  const envOf = ({ holder, keys }: Launch) => asObject(holder[keys.env]);
  const names = Object.keys(envOf(launch)).filter((name) => !(name in envOf(other)));
  return names.length > 0 ? `${names.length > 1 ? 'variables' : 'variable'} ${names.join(', ')}` : '';
}

/** What an entry runs, and not the file's lines: those would show the secrets around it. */
function entryLines({ server, after, renamedRules }: EntryChange): string[] {
  const { name, project, config, launch, wrapped, secrets } = server;
  const wordsOf = ({ words, url }: Launch) => (url === undefined ? words.map(String) : [url]);
  const next = launchOf(after, config.layout);
  const isUpdate = wrapped && wrappingOf(next.words);
  const [from, to] = isUpdate ? differing(wordsOf(launch), wordsOf(next)) : [wordsOf(launch), wordsOf(next)];
  return [
    `  ${printable(project === config.project ? name : `${name} (for ${project})`)}`,
    ...change(maskedCommand(from, secrets), maskedCommand(to, secrets)),
    ...change(variablesOnlyIn(launch, next), variablesOnlyIn(next, launch)),
    ...renamedRules.flatMap(([from, to]) => change(`rule ${from}`, `rule ${to}`)),
  ];
}

function leftLines(left: LeftAlone[], title: string): string[] {
  return [...groupBy(left, ({ server }) => server.source)].map(([source, inFile]) => {
    const reasons = [...groupBy(inFile, ({ reason }) => reason)].map(([reason, group]) =>
      paragraph(`${group.map(({ server }) => server.name).join(', ')}: ${reason}.`, '    ', '  '),
    );
    return [paragraph(`${title} in ${source}`), ...reasons].join('\n');
  });
}

/** A command follows its note on a line of its own, which is never folded, so that it can be pasted. */
function noteLines(note: string): string {
  const [, text = note, command] = /^(.*:)\n(mcp-attrib .*)$/s.exec(note) ?? [];
  return paragraph(`Note: ${text}`, '  ', '') + (command ? `\n    ${printable(command)}` : '');
}

export const renderPlan = ({ changes, left, notes }: Plan, leftTitle: string): string[] => [
  ...changes.map(({ config, entries }) =>
    [styled('bold', printable(config.path)), ...entries.flatMap(entryLines)].join('\n'),
  ),
  ...leftLines(left, leftTitle),
  ...notes.map(noteLines),
];
