// The sentences that every format of the report shares.
import { listOf, plural } from '../base/wording.ts';
import type { Coverage, Overview } from '../reports/overview/shape.ts';
import { localTime } from './units.ts';

export function periodInWords({ since, until, time_zone }: Overview['period']): string {
  const from = since ? `from ${localTime(since)}` : until ? '' : 'all time';
  return `${[from, until && `until ${localTime(until)}`].filter(Boolean).join(' ')} (${time_zone})`;
}

export const WAITS_NOTE = '* Timed by the client, so it includes any wait for your approval.';

/** A sentence, and the command that follows from it. */
export interface Note {
  text: string;
  command?: string;
}

export const NOTHING_FOUND = 'Nothing needs attention in the calls that were seen.';

/** What a report could not see. `storeOption` aims its commands at the user's own store. */
export function coverageNotes(coverage: Coverage, storeOption: string): Note[] {
  const { unreadable_lines, unattributable_calls, unconfigured_servers, install_steps } = coverage;
  const withoutStep = coverage.unwrapped_servers.filter(
    (name) => !install_steps.some(({ servers }) => servers.includes(name)),
  );
  const about = (names: string[], text: string, command?: string) =>
    names.length > 0 && { text: `${text}: ${listOf(names, 12)}.`, command };
  return [
    about(coverage.hooked_servers, "Logged by the client's hook alone, which sees calls but not tool lists"),
    ...install_steps.map(({ servers, command }) =>
      about(servers, 'Not wrapped or hooked, so seen only in transcripts, if at all', command + storeOption),
    ),
    about(
      withoutStep.filter((name) => !unconfigured_servers.includes(name)),
      'Seen only in transcripts, if at all, since no wrapper or hook is sure to suit them',
    ),
    about(
      withoutStep.filter((name) => unconfigured_servers.includes(name)),
      "In no config that was found here (a plugin's server is in none), so seen only in transcripts",
    ),
    about(
      coverage.unknown_catalogs,
      'Not all their tools are known, so a tool that two servers share may be missed',
    ),
    about(
      coverage.uncertain_hosts,
      'It is not known which servers ran beside these (wrap --group can say so)',
    ),
    about(coverage.assumed_flat, 'These clients are unknown, and are assumed to see one tool for each name'),
    ...coverage.unresolved_servers.map(({ server_name, candidates, calls }) => ({
      text: `${server_name} (${plural(calls, 'call')}) is not a known server: ${candidates.length > 0 ? `it could be ${candidates.join(' or ')}` : 'it matches no config key'}.`,
    })),
    unattributable_calls > 0 && {
      text: `For ${plural(unattributable_calls, 'call')}, the client's log names no tool.`,
      command: `mcp-attrib install${storeOption}`,
    },
    about(
      coverage.stores_without_rules ?? [],
      'Their rules.json cannot be read, so their calls are judged without rules',
    ),
    unreadable_lines > 0 && { text: `${plural(unreadable_lines, 'unreadable line')} of the log skipped.` },
  ].filter((note) => note !== false);
}
