// A habit is a subject whose calls have always gone to one server. A subject is written as "kind value", such as
// "repo acme/site", "table users" or "cwd /home/me/shop".
import { parentOf } from './resources.ts';

/** How many calls make a habit. Two can be chance, and a folder says less about a call than what the call names. */
const HABIT_CALLS = { resource: 3, folder: 6 };

/** The calls about one subject that belonged on one server. */
export interface Tally {
  server: string;
  calls: number;
  /** Those for which the user named the server: by a label or, where the subject is a conversation, in a request. */
  stated: number;
}

/** A server that a client had lately. */
export interface RecentServer {
  name: string;
  /** The id of the client's profile. */
  client?: string;
  /** The project whose config holds it. Absent for a user's own config. */
  project?: string;
  tools: string[];
}

/** What the guard knows of earlier calls. */
export interface KnownHabits {
  /** By subject. */
  tallies: ReadonlyMap<string, Tally[]>;
  servers: RecentServer[];
  /** The time of the latest finished call that is counted. */
  until?: string;
}

export const conversationSubject = (id: string) => `conversation ${id}`;

export const isConversation = (subject: string) => subject.startsWith('conversation ');

export function splitSubject(subject: string): { kind: string; value: string } {
  const space = subject.indexOf(' ');
  return { kind: subject.slice(0, space), value: subject.slice(space + 1) };
}

/** Whether the subject comes from a call's arguments, of which `--args keys` keeps no value. */
export const isResource = (subject: string) => !/^(?:cwd|conversation) /.test(subject);

/** What a call is about, from the narrowest to the widest: its resources, what holds them, and its project folder. */
export function subjectsOf(resources: string[], project: string | null | undefined): string[] {
  const parents = resources.flatMap((resource) => parentOf(resource) ?? []);
  return [...new Set([...resources, ...parents, ...(project ? [`cwd ${project}`] : [])])];
}

/** One label says where a repo or a table belongs. A project folder uses many things, so there it counts as one call. */
export const isHabit = (subject: string, { calls, stated }: Tally) =>
  isResource(subject) ? calls >= HABIT_CALLS.resource || stated > 0 : calls >= HABIT_CALLS.folder;

/** Such as "about acme/site", to follow the word "calls". */
export function describeSubject(subject: string): string {
  const { kind, value } = splitSubject(subject);
  if (kind === 'cwd') return `from the folder ${value}`;
  if (kind === 'recipient') return `addressed to ${value}`;
  return kind === 'repo' || kind === 'path' ? `about ${value}` : `about the ${kind} ${value}`;
}
