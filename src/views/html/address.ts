// Reads and builds the dashboard's URLs, which hold all of a page's state.

/** The filters of every reading command, which hold on every page. */
export const FILTERS = ['since', 'until', 'server', 'tool', 'client', 'project', 'session'] as const;

/** What narrows the list of calls further. */
export const NARROWINGS = ['q', 'verdict', 'only', 'tools', 'meant', 'anomaly', 'min_ms', 'store'] as const;

/** `from` holds the filters of the view that was left by following a figure, so that the tabs lead back to it. */
const KEYS = [...FILTERS, ...NARROWINGS, 'order', 'before', 'after', 'id', 'from'] as const;

export type Key = (typeof KEYS)[number];
export type Query = Partial<Record<Key, string | null>>;
export type PagePath =
  | '/'
  | '/servers'
  | '/conversations'
  | '/conversation'
  | '/calls'
  | '/call'
  | '/label'
  | '/rule'
  | '/stamp'
  | '/page.js'
  | '/page.css';

/** Builds a link that keeps the page's filters. The HTML report has no links, so there it returns undefined. */
export type LinkTo = (path: PagePath, query?: Query) => string | undefined;

const pick = (query: Query, keys: readonly Key[]) =>
  Object.fromEntries(keys.filter((key) => query[key]).map((key) => [key, query[key] as string]));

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
    return `${path}?${new URLSearchParams({ ...pick(query, KEYS), token: this.token })}`;
  }

  /** The filters that the user chose, without those that a link has added since. */
  private get chosen(): Query {
    const { from } = this.query;
    return pick(from ? Object.fromEntries(new URLSearchParams(from)) : this.query, FILTERS);
  }

  /** A view as the user left it. */
  view(path: PagePath, query: Query = {}): string {
    return this.bare(path, { ...this.chosen, ...query });
  }

  /** A URL that keeps this page's filters, and may add to them. */
  readonly to = (path: PagePath, query: Query = {}) => {
    const narrows = this.query.from || FILTERS.some((key) => key in query);
    const from = narrows ? `?${new URLSearchParams(pick(this.chosen, FILTERS))}` : null;
    return this.bare(path, { ...pick(this.query, FILTERS), ...query, from });
  };

  /** This page with some of its state changed, back on the first page of calls. */
  with(changes: Query, path = this.path): string {
    return this.bare(path, { ...this.query, before: null, after: null, ...changes });
  }
}
