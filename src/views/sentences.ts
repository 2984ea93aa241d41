// The sentences that every format of the report shares.
import { count, listOf, percent, plural } from '../base/wording.ts';
import type { Coverage, Overview, Rate } from '../reports/overview/shape.ts';

function headline({ contested, wrong, suspect, right, undecided }: Rate): string {
  const of = plural(contested, 'contested call');
  // With undecided calls left, "0%" would read as an all-clear.
  const proven =
    wrong > 0 || right === contested
      ? `${count(wrong)} of ${of} went to the wrong server (${percent(wrong / contested)})`
      : `Of ${of}, none is proven wrong`;
  const suspected =
    suspect > 0 && `${count(suspect)}${wrong > 0 ? ' more' : ''} ${suspect === 1 ? 'is' : 'are'} suspect`;
  const open = undecided > 0 && `${count(undecided)} cannot be told: run \`mcp-attrib review\``;
  return `${[proven, suspected, open].filter(Boolean).join('; ')}.`;
}

/** The wrong-server rate, as a few sentences. */
export function rateInWords({
  wrong_server: rate,
  coverage,
}: Pick<Overview, 'wrong_server' | 'coverage'>): string[] {
  const { calls, contested, wrong, estimate } = rate;
  if (contested === 0) {
    const blind =
      coverage.unknown_catalogs.length + coverage.unwrapped_servers.length + coverage.uncertain_hosts.length >
      0;
    return [
      blind
        ? "No call is known to have had a rival, but not every server's tools are known: see Coverage."
        : 'No call had a rival.',
    ];
  }
  const wrongShare = wrong > 0 ? `, and wrong ones at least ${percent(wrong / calls)}` : '';
  const sentences = [
    headline(rate),
    `Contested calls are ${percent(contested / calls)} of all ${count(calls)}${wrongShare}.`,
  ];
  if (estimate) {
    const { rate: point, low, high, sample } = estimate;
    const reviewed = plural(sample, 'reviewed call');
    sentences.push(
      point > 0
        ? `From ${reviewed}, about ${percent(point)} of contested calls are wrong (95% interval ${percent(low)} to ${percent(high)}).`
        : `From ${reviewed}, with none wrong, at most ${percent(high)} of contested calls are wrong (95% interval).`,
    );
  }
  return sentences;
}

/** A sentence, and the command that follows from it. */
export interface Note {
  text: string;
  command?: string;
}

export const NOTHING_FOUND = 'Nothing was found in the calls that were seen.';

export const FIRST_STEPS: Note[] = [
  { text: 'Read the transcripts that your agents have already written:', command: 'mcp-attrib import' },
  { text: 'Wrap your servers and restart the client, to log every call:', command: 'mcp-attrib install' },
];

/** What a report could not see. */
export function coverageNotes(coverage: Coverage): Note[] {
  const { unreadable_lines, unattributable_calls, unconfigured_servers, install_steps } = coverage;
  const withoutStep = coverage.unwrapped_servers.filter(
    (name) => !install_steps.some(({ servers }) => servers.includes(name)),
  );
  const about = (names: string[], text: string, command?: string) =>
    names.length > 0 && { text: `${text}: ${listOf(names, 12)}.`, command };
  return [
    about(coverage.hooked_servers, "Logged by the client's hook"),
    ...install_steps.map(({ servers, command }) =>
      about(servers, 'Not wrapped or hooked, so seen only in transcripts, if at all', command),
    ),
    about(
      withoutStep.filter((name) => !unconfigured_servers.includes(name)),
      'Seen only in transcripts, if at all, since no wrapper or hook is sure to suit them',
    ),
    about(
      withoutStep.filter((name) => unconfigured_servers.includes(name)),
      "In no config that was found here (a plugin's server is in none), so seen only in transcripts",
    ),
    about(coverage.unknown_catalogs, 'Full tool list not known, so rivals may be missed'),
    about(coverage.uncertain_hosts, 'Client process not known, so peers may be missed (set wrap --group)'),
    about(coverage.assumed_flat, 'Unknown clients, assumed to be flat (one table of bare names)'),
    ...coverage.unresolved_servers.map(({ server_name, candidates, calls }) => ({
      text: `${server_name} (${plural(calls, 'call')}) is unresolved: ${candidates.length > 0 ? `it could be ${candidates.join(' or ')}` : 'it matches no config key'}.`,
    })),
    unattributable_calls > 0 && {
      text: `${plural(unattributable_calls, 'call is', 'calls are')} unattributable: the client's log names no tool.`,
      command: 'mcp-attrib install',
    },
    unreadable_lines > 0 && { text: `${plural(unreadable_lines, 'unreadable line')} of the log skipped.` },
  ].filter((note) => note !== false);
}
