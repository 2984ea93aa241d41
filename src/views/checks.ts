import { groupBy } from '../base/collections.ts';
import { printable } from '../base/printable.ts';
import { plural } from '../base/wording.ts';
import type { Check } from '../setup/doctor/check.ts';
import { fixLines } from './scan-result.ts';
import { paragraph, styled } from './terminal.ts';

const COLOURS = { ok: 'green', note: 'yellow', problem: 'red' } as const;
const INDENT = ' '.repeat(11);

/** Checks that say the same share a line. */
function lines(checks: Check[]): string[] {
  const alike = groupBy(checks, ({ status, message, fix }) => JSON.stringify([status, message, fix]));
  return [...alike.values()].flatMap((group) => {
    const { status, message, fix } = group[0];
    const subjects = group.map(({ subject }) => subject).join(', ');
    const text = paragraph(`${subjects}: ${message}`, INDENT).slice(INDENT.length);
    return [`  ${styled(COLOURS[status], status.padEnd(9))}${text}`, ...(fix ? [fixLines(fix, INDENT)] : [])];
  });
}

export function renderChecks(checks: Check[]): string {
  const problems = checks.filter(({ status }) => status === 'problem').length;
  const places = [...groupBy(checks, ({ place }) => place)].map(([place, group]) =>
    [styled('bold', printable(place)), ...lines(group)].join('\n'),
  );
  return [...places, problems > 0 ? `${plural(problems, 'problem')}.` : 'No problems.'].join('\n\n');
}
