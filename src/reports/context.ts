import type { Filters } from '../model/filters.ts';
import { type CommandOptions, commandOptions } from './filters.ts';
import type { Index, Lookups, Stores } from './lookups.ts';
import { hasCalls } from './status.ts';

/** What every format of the report needs in order to say what to do next. */
export interface ReportContext {
  /** The store holds calls, though the filters may have left them out. */
  anyCalls: boolean;
  /** A wrapper or a hook is set up, though it has logged no call yet. */
  isInstalled: boolean;
  options: CommandOptions;
}

const isInstalled = ({ home }: Stores, lookups: Lookups) =>
  lookups.readServerEntries(lookups.readChangedConfigs(home)).some(({ wrapped }) => wrapped) ||
  [...lookups.readHookStates().values()].includes('registered');

export function queryReportContext(
  index: Index,
  stores: Stores,
  filters: Filters,
  lookups: Lookups,
): ReportContext {
  const anyCalls = hasCalls(index);
  return {
    anyCalls,
    isInstalled: !anyCalls && isInstalled(stores, lookups),
    options: commandOptions(stores, filters),
  };
}
