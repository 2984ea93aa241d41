import { homedir } from 'node:os';
import { sep } from 'node:path';
import { count, plural } from '../base/wording.ts';
import type { ImportSummary } from '../model/import-summary.ts';
import { commandLine, paragraph, table } from './terminal.ts';

const MAX_LISTED = 10;

const shortPath = (path: string) =>
  path.startsWith(homedir() + sep) ? `~${path.slice(homedir().length)}` : path;

function listing(heading: string, items: string[]): string[] {
  const rest =
    items.length > MAX_LISTED ? [`and ${count(items.length - MAX_LISTED)} more (--json lists them)`] : [];
  const lines = [...items.slice(0, MAX_LISTED), ...rest].map((item) => paragraph(item, '    ', '  '));
  return items.length > 0 ? [[paragraph(heading), ...lines].join('\n')] : [];
}

/** `storeOption` is what a suggested command needs in order to use the same store. */
export function summaryText(summary: ImportSummary, storeOption: string): string {
  const { files, calls, new_calls, formats, unresolved, unmarked_tools, unattributable, pruned } = summary;
  const columns = ['Files', 'MCP calls', 'New'].map((title) => ({ title, align: 'right' as const }));
  const rows = formats
    .toSorted((a, b) => b.calls - a.calls || a.title.localeCompare(b.title))
    .map((row) => [row.title, ...[row.files, row.calls, row.new_calls].map(count)]);
  const unresolvedLine = ({ name, calls, candidates }: (typeof unresolved)[number]) =>
    `${name} (${plural(calls, 'call')}): ${candidates.join(' or ') || 'no known server fits'}`;
  const sections = [
    table([{ title: 'Transcripts' }, ...columns], rows),
    ...listing('Unresolved names, whose server is not guessed:', unresolved.map(unresolvedLine)),
    unresolved.some(({ candidates }) => candidates.length > 0) &&
      paragraph(
        `Where only one of these servers has the tool, \`mcp-attrib scan${storeOption}\` and another \`import\` will tell which.`,
      ),
    ...listing(
      'Left out, since no known server has these tools. If they are MCP tools, import again with --catalog FILE:',
      unmarked_tools,
    ),
    unattributable > 0 &&
      paragraph(
        `${plural(unattributable, 'call')} ${unattributable === 1 ? 'is' : 'are'} unattributable: the log names no tool. ` +
          `Run \`mcp-attrib install${storeOption}\` to log the tool of every call from now on.`,
      ),
    summary.undated > 0 &&
      paragraph(
        `Dated by the calls before them or by their file: ${plural(summary.undated, 'call')} without a clear time (such as 2026-01-31 09:00).`,
      ),
    pruned > 0 && paragraph(`Left out: ${plural(pruned, 'call')} from the time that was pruned.`),
    `Found ${plural(calls, 'MCP call')} in ${plural(files, 'file')}, ${count(new_calls)} new.` +
      (calls > 0 ? `\n${commandLine(`mcp-attrib report${storeOption}`)}` : ''),
  ];
  return sections.filter(Boolean).join('\n\n');
}

/** What could not be read, for stderr. */
export function summaryWarnings({ skipped_lines, unread_fields, unread_files }: ImportSummary): string[] {
  const lines = skipped_lines.reduce((sum, skipped) => sum + skipped.lines, 0);
  return [
    ...listing(
      `Skipped ${plural(lines, 'line')} (not whole JSON, lacking a field or over 32 MiB):`,
      skipped_lines.map(
        ({ file, lines, first_line }) =>
          `${shortPath(file)}${first_line ? `:${first_line}` : ''}${lines > 1 ? ` and ${count(lines - 1)} more` : ''}`,
      ),
    ),
    ...Object.entries(unread_fields).map(
      ([field, calls]) => `Left out ${field} in ${plural(calls, 'call')}, where it is not a plain number.`,
    ),
    ...listing(
      `Could not import ${plural(unread_files.length, 'file')}:`,
      unread_files.map(({ file, reason }) => `${shortPath(file)}: ${reason}`),
    ),
  ];
}

export const locationsText = (locations: { title: string; path: string }[]) =>
  table(
    [{ title: 'Looked for' }, { title: 'In' }],
    locations.map(({ title, path }) => [title, shortPath(path)]),
    1000,
  );
