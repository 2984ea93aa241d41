// Reads and builds the dashboard's URLs, which hold all of a page's state.

/** The filters of every reading command, which hold on every page. */
export const FILTERS = ['since', 'until', 'server', 'tool', 'client', 'project', 'session'] as const;

/** What narrows the list of calls further. */
export const NARROWINGS = ['q', 'verdict', 'only', 'meant', 'anomaly', 'min_ms', 'store'] as const;

const KEYS = [...FILTERS, ...NARROWINGS, 'before', 'after', 'id'] as const;

export type Key = (typeof KEYS)[number];
export type Query = Partial<Record<Key, string | null>>;
export type PagePath = '/' | '/calls' | '/call' | '/label' | '/stamp' | '/page.js' | '/page.css';

/** Builds a link that keeps the page's filters. The HTML report has no links, so there it returns undefined. */
export type LinkTo = (path: PagePath, query?: Query) => string | undefined;

const pick = (query: Query, keys: readonly Key[]): Query =>
  Object.fromEntries(keys.filter((key) => query[key]).map((key) => [key, query[key]]));

export class Address {
  readonly query: Query;

  constructor(
    readonly token: string,
    readonly path: PagePath,
    query: Query,
  ) {
    this.query = pick(query, KEYS);
  }

  /** A URL with this query alone. */
  bare(path: PagePath, query: Query = {}): string {
    const parameters = { ...pick(query, KEYS), token: this.token } as Record<string, string>;
    return `${path}?${new URLSearchParams(parameters)}`;
  }

  /** A URL that keeps this page's filters. */
  readonly to = (path: PagePath, query: Query = {}) =>
    this.bare(path, { ...pick(this.query, FILTERS), ...query });

  /** This page with some of its state changed, back on the first page of calls. */
  with(changes: Query, path = this.path): string {
    return this.bare(path, { ...this.query, before: null, after: null, ...changes });
  }
}
