import { storeDir, storeOption } from '../../base/store-dir.ts';
import { warn } from '../../base/warn.ts';
import { importSources, prepareSources, usualLocations } from '../../capture/transcripts/run.ts';
import { emptySummary } from '../../capture/transcripts/summary.ts';
import { locationsText, summaryText, summaryWarnings } from '../../views/import-summary.ts';
import { defineCommand, STORE_HELP } from '../define.ts';
import { warnOfBrokenConfigs } from '../known-server.ts';

interface Options {
  catalog?: string;
  store?: string;
  json?: boolean;
}

async function run(paths: string[], options: Options): Promise<void> {
  const store = storeDir(options.store);
  const sources = prepareSources(paths, options.catalog, store);
  const summary = sources.length > 0 ? await importSources(store, sources) : emptySummary();
  const readNothing = summary.formats.length === 0;

  if (!readNothing) warnOfBrokenConfigs();
  for (const warning of summaryWarnings(summary)) warn(warning);
  if (options.json) console.log(JSON.stringify(summary, null, 2));
  else if (!readNothing) console.log(summaryText(summary, storeOption(store)));
  else if (paths.length > 0) console.log('Found no transcripts.');
  else
    console.log(
      `${locationsText(usualLocations())}\n\nFound no transcripts. If yours are elsewhere: mcp-attrib import PATH${storeOption(store)}`,
    );

  // Other files are to be expected in a folder, but one that was named was meant to be read.
  const failed = summary.unread_files.filter(
    ({ file }) => readNothing || sources.some(({ path }) => path === file),
  );
  if (failed.length > 0) process.exitCode = 2;
}

export const command = defineCommand('import', 'read the MCP calls in the transcripts that agents write', [
  'import',
  'import ~/.claude/projects run.jsonl',
  'import messages.json --catalog tools.jsonl',
])
  .argument('[path...]', "transcripts, or folders of them (default: each client's usual place)")
  .option('--catalog <file>', 'the servers that were connected, as saved by scan --save-catalog')
  .option('--store <dir>', STORE_HELP)
  .option('--json', 'print what was found as JSON')
  .action(run);
