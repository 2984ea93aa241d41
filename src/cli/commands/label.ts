import { Argument } from 'commander';
import { operandWith } from '../../base/printable.ts';
import { warn } from '../../base/warn.ts';
import { resolveStores, type Stores } from '../../index/stores.ts';
import { recordIn, toJsonLine } from '../../reports/calls.ts';
import { findCall } from '../../reports/explain.ts';
import { commandOptions, findUnknownNames } from '../../reports/filters.ts';
import { labelsToStore, type NewLabel } from '../../reports/labelling.ts';
import { appendLabel } from '../../store/labels.ts';
import { readProtectedServers } from '../../store/rules-file.ts';
import { commandLine } from '../../views/terminal.ts';
import { catchUpAndRead } from '../catch-up.ts';
import { print, type ReadingOptions, readingCommand, say } from '../filter-options.ts';

/** Appends a label to the reader's own store. The next catch-up revises the call's verdict. */
export async function saveLabel(stores: Stores, given: NewLabel): Promise<void> {
  for (const label of await catchUpAndRead(stores, (index) => labelsToStore(index, stores, given)))
    appendLabel(stores.home, label);
}

export const command = readingCommand('label', 'say whether a call went to the right server', [
  'label k3f9x2m81qd7c-17 wrong --meant github',
  'label k3f9x2m81qd7c-17 none',
])
  .argument('<id>', 'a call id, from report or calls')
  .addArgument(new Argument('<label>', 'none takes a label back').choices(['right', 'wrong', 'none']))
  .option('--meant <server>', 'the server that it should have gone to')
  .action(
    async (id: string, label: 'right' | 'wrong' | 'none', options: ReadingOptions & { meant?: string }) => {
      const stores = resolveStores(options.store);
      await saveLabel(stores, { id, label, meant: options.meant, via: 'choice' });
      const [call, unknownNames] = await catchUpAndRead(
        stores,
        (index) => [findCall(index, stores, id), findUnknownNames(index, { server: options.meant })] as const,
      );
      // It may be a server that was never wrapped, so this is no error.
      for (const sentence of unknownNames) warn(`${sentence} If that is a slip, label it again.`);
      const { verdict, meant_server } = call.analysis;
      const said = `Saved. The verdict of ${recordIn(call).id} is ${verdict}${meant_server ? `, meant for ${meant_server}` : ''}.`;
      await (options.json ? print(`${toJsonLine(call)}\n`) : say(said));
      if (options.json || label !== 'wrong') return;
      const { server_name } = recordIn(call);
      if (readProtectedServers(stores.home).includes(server_name)) return;
      await say(`To be asked before each write to ${server_name}, run:`);
      await print(
        `${commandLine(`mcp-attrib rules protect ${operandWith(server_name, commandOptions(stores, {}).home)}`)}\n`,
      );
    },
  );
