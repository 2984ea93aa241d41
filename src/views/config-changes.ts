// How the plan of `install` or `uninstall` is shown before the user agrees to it.
import { groupBy } from '../base/collections.ts';
import { printable } from '../base/printable.ts';
import type { ChangeSummary, FileChange, Plan, SkippedServer } from '../setup/install/plan.ts';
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
  const headingOf = ({ server, isHooked }: SkippedServer) =>
    `${isHooked ? 'Logged by the hook alone' : title} in ${server.source}`;
  return [...groupBy(skipped, headingOf)].map(([heading, inFile]) => {
    const reasons = [...groupBy(inFile, ({ reason }) => reason)].map(([reason, group]) =>
      paragraph(`${group.map(({ server }) => server.name).join(', ')}: ${reason}.`, '    ', '  '),
    );
    return [paragraph(heading), ...reasons].join('\n');
  });
}

/** A command follows its note on a line of its own, which is never folded, so that it can be pasted. */
function noteLines(note: string): string {
  const [, text = note, command] = /^(.*:)\n(mcp-attrib .*)$/s.exec(note) ?? [];
  return paragraph(`Note: ${text}`, '  ', '') + (command ? `\n    ${printable(command)}` : '');
}

function fileLines({ path, before, after, summaries }: FileChange): string {
  const fate = before === undefined ? ' (new file)' : after === undefined ? ' (file removed)' : '';
  return [styled('bold', printable(path)) + fate, ...summaries.flatMap(summaryLines)].join('\n');
}

export const renderPlan = ({ changes, skipped, notes }: Plan, skippedTitle: string): string[] => [
  ...changes.map(fileLines),
  ...skippedLines(skipped, skippedTitle),
  ...notes.map(noteLines),
];
