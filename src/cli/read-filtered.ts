import { warn } from '../base/warn.ts';
import type { Index } from '../index/connection.ts';
import type { Stores } from '../index/stores.ts';
import type { Filters } from '../model/filters.ts';
import { findUnknownNames, withWholeId } from '../reports/filters.ts';
import { catchUpAndRead } from './catch-up.ts';
import { type FilterOptions, parseFilters } from './filter-options.ts';

/** Catches up, and runs `read` with the filters. A name that the log lacks is no error, as it may yet be logged. */
export function readFiltered<T>(
  stores: Stores,
  options: FilterOptions,
  read: (index: Index, filters: Filters) => T | Promise<T>,
): Promise<T> {
  const filters = parseFilters(options);
  return catchUpAndRead(stores, (index) => {
    for (const sentence of findUnknownNames(index, filters)) warn(sentence);
    return read(index, withWholeId(index, filters));
  });
}
