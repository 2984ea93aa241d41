import { groupBy } from '../collisions/group-by.ts';
import type { EntryChange, LeftAlone, Plan } from '../configs/changes/plan.ts';
import { launchOf } from '../configs/launch.ts';
import { maskedCommand } from '../configs/masked.ts';
import type { JsonObject } from '../record/json.ts';
import { printable } from '../record/printable.ts';
import { paragraph, styled } from './terminal.ts';

/** What an entry runs, and not the file's lines: those would show the secrets around it. */
function entryLines({ server, after, renamedRules }: EntryChange): string[] {
  const runs = (entry: JsonObject) => {
    const { words, url } = launchOf(entry, server.config.layout);
    return maskedCommand(url === undefined ? words.map(String) : [url], server.secrets);
  };
  const pairs = [[runs(server.entry.value), runs(after)], ...renamedRules];
  const scope = server.project === server.config.project ? '' : ` (for ${server.project})`;
  return [
    `  ${printable(server.name + scope)}`,
    ...pairs.flatMap(([from = '', to = '']) => [
      styled('red', paragraph(from, '      ', '    - ')),
      styled('green', paragraph(to, '      ', '    + ')),
    ]),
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

export const renderPlan = ({ changes, left, notes }: Plan, leftTitle: string): string[] => [
  ...changes.map(({ config, entries }) =>
    [styled('bold', printable(config.path)), ...entries.flatMap(entryLines)].join('\n'),
  ),
  ...leftLines(left, leftTitle),
  ...notes.map((note) => paragraph(`Note: ${note}`, '  ', '')),
];
