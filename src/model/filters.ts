/** The parameters of every named query. Times are ISO in UTC, and `until` is exclusive. */
export interface Filters {
  since?: string;
  until?: string;
  server?: string;
  tool?: string;
  client?: string;
  project?: string;
  session?: string;
}
