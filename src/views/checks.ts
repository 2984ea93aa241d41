import { groupBy } from '../collisions/group-by.ts';
import type { Check } from '../configs/doctor/check.ts';
import { printable } from '../record/printable.ts';
import { fixLines } from './scan-result.ts';
import { paragraph, plural, styled } from './terminal.ts';

const COLOURS = { ok: 'green', note: 'yellow', problem: 'red' } as const;
const INDENT = ' '.repeat(11);

function lines({ status, subject, message, fix }: Check): string {
  const text = paragraph(`${subject}: ${message}`, INDENT).slice(INDENT.length);
  return `  ${styled(COLOURS[status], status.padEnd(9))}${text}${fix ? `\n${fixLines(fix, INDENT)}` : ''}`;
}

export function renderChecks(checks: Check[]): string {
  const problems = checks.filter(({ status }) => status === 'problem').length;
  const places = [...groupBy(checks, ({ place }) => place)].map(([place, group]) =>
    [styled('bold', printable(place)), ...group.map(lines)].join('\n'),
  );
  return [...places, problems > 0 ? `${plural(problems, 'problem')}.` : 'No problems.'].join('\n\n');
}
