// How the plan of `install` or `uninstall` is shown before the user agrees to it.
import { groupBy } from '../base/collections.ts';
import { printable } from '../base/printable.ts';
import type { ChangeSummary, Plan, SkippedServer } from '../setup/install/plan.ts';
import { paragraph, styled } from './terminal.ts';

const change = (from: string, to: string) => [
  ...(from ? [styled('red', paragraph(from, '      ', '    - '))] : []),
  ...(to ? [styled('green', paragraph(to, '      ', '    + '))] : []),
];

const summaryLines = ({ title, differences }: ChangeSummary) => [
  `  ${printable(title)}`,
  ...differences.flatMap(([removed, added]) => change(removed, added)),
];

function skippedLines(skipped: SkippedServer[], title: string): string[] {
  return [...groupBy(skipped, ({ server }) => server.source)].map(([source, inFile]) => {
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

export const renderPlan = ({ changes, skipped, notes }: Plan, skippedTitle: string): string[] => [
  ...changes.map(({ document, summaries }) =>
    [styled('bold', printable(document.path)), ...summaries.flatMap(summaryLines)].join('\n'),
  ),
  ...skippedLines(skipped, skippedTitle),
  ...notes.map(noteLines),
];
