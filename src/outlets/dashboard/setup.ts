import type { Filters } from '../../model/filters.ts';
import type { NewLabel } from '../../reports/labelling.ts';
import type { IndexReader, Lookups, Stores } from '../../reports/lookups.ts';

/** What the dashboard gets from the command that starts it. */
export interface DashboardSetup {
  stores: Stores;
  token: string;
  read: IndexReader;
  lookups: Lookups;
  saveLabel(label: NewLabel): Promise<void>;
  /** Reads the filters in a URL as the command line would. */
  parseFilters(given: Filters): Filters;
}
