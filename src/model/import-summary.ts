/** What an import found, as `import --json` prints it. A call that it met several times counts once. */
export interface ImportSummary extends ImportCounts {
  formats: ({ format: string; title: string } & ImportCounts)[];
  skipped_lines: { file: string; lines: number; first_line?: number }[];
  unread_files: { file: string; reason: string }[];
  /** Tool names, as the transcript has them, that fit several servers or none. */
  unresolved: { name: string; calls: number; candidates: string[] }[];
  /** Tools that were left out because nothing shows that they belong to an MCP server. */
  unmarked_tools: string[];
  /** The number of calls whose log names no tool. */
  unattributable: number;
  undated: number;
  /** For each field that could not be read, the number of such calls. */
  unread_fields: Record<string, number>;
  /** The number of calls that were left out because their time was pruned. */
  pruned: number;
}

interface ImportCounts {
  files: number;
  calls: number;
  new_calls: number;
}
