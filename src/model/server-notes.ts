/** What the user has said about a server, with `describe` or in `servers.json`. */
export interface ServerNote {
  /** Other names by which the user's requests refer to it. */
  names: string[];
  /** One line on what it is for. Only the judge reads it. */
  purpose?: string;
}

/** By the server's name. */
export type ServerNotes = ReadonlyMap<string, ServerNote>;
