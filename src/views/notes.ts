import { listOf, plural } from '../base/wording.ts';
import type { Coverage } from '../reports/overview/shape.ts';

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
  const { unreadable_lines, unattributable_calls, unconfigured_servers } = coverage;
  const about = (names: string[], text: string, command?: string) =>
    names.length > 0 && { text: `${text}: ${listOf(names, 12)}.`, command };
  return [
    about(
      coverage.unwrapped_servers.filter((name) => !unconfigured_servers.includes(name)),
      'Not wrapped, so seen only in transcripts, if at all',
      'mcp-attrib install',
    ),
    about(
      unconfigured_servers,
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
