import { globMatcher, matchesGlob } from '../base/glob.ts';
import { isObject, type Json, type JsonObject } from '../base/json.ts';
import { rivalKey } from './collision.ts';
import { describeSubject, subjectsOf } from './habit.ts';
import { MORE } from './privacy/cut.ts';
import { isIntact } from './privacy/mask.ts';

/** Calls that match a rule belong on its `server` or, if it `protects`, must not write there unchecked. */
export interface Rule {
  /** Derived from the pattern, so that a record can say which patterns its full arguments matched. */
  id: string;
  tool: string;
  /** By argument, or by a dotted path into one: patterns of which any may match. */
  args: Record<string, string[]>;
  /** Patterns of resources, such as "repo acme/*" or "table users", of which the call must name one. */
  about?: string[];
  /** Patterns of folders. The call's project must be one of them, or inside one. */
  projects?: string[];
  /** Only writes match, or only reads. */
  writes?: boolean;
  server: string;
  /** Such a rule says nothing about where a call belongs, so it gives no verdict. */
  protects?: true;
  /** What the guard does with a call that breaks the rule. Without it, `--guard` and `--on-collision` decide. */
  action?: 'ask' | 'block';
}

export const coversTool = (rule: Rule, tool: string) => matchesGlob(rivalKey(rule.tool), rivalKey(tool));

/** A rule needs a full path, and one for the root folder would cover every call. */
export const canBeRuleFolder = (project: string) => /^(?:\/|[a-z]:)./i.test(project);

export const namesItsTool = (rule: Rule) => !rule.tool.includes('*');

/**
 * A rule that names its tool holds everywhere. One with a wildcard only chooses among the servers that
 * offer the tool, or `owner=acme` would claim the calls of every server with an `owner` argument.
 */
export const appliesAmong = (rule: Rule, servers: string[]) =>
  namesItsTool(rule) || servers.includes(rule.server);

export function describeRule({ tool, args, about, projects, writes, server, protects }: Rule): string {
  const conditions = Object.entries(args).map(([key, patterns]) => `${key}=${patterns.join('|')}`);
  const kind = protects || writes ? 'write' : writes === false ? 'read' : 'call';
  const named = kind === 'call' ? tool : `a ${kind} by ${tool}`;
  const calls = [
    tool === '*' ? `a ${kind}` : named,
    conditions.length > 0 && `with ${conditions.join(', ')}`,
    about?.map(describeSubject).join(' or '),
    projects && `in ${projects.join(' or ')}`,
  ]
    .filter(Boolean)
    .join(' ');
  if (!protects) return `${calls} belongs on ${server}`;
  return calls === 'a write' ? `${server} is protected` : `${server} is protected from ${calls}`;
}

const asFolder = (path: string) => folded(path).replaceAll('\\', '/').replace(/\/?$/, '/');

const isInside = (path: string | undefined, pattern: string) =>
  path !== undefined && matchesGlob(`${asFolder(pattern)}*`, asFolder(path));

/** Few rules need the last two, so they are worked out on demand. */
export interface Circumstances {
  project?: string;
  isWrite(): boolean;
  resources(): string[];
}

/** Whether a call meets the rule's conditions on the project, on writing and on what it is about. */
export function coversCall({ projects, writes, about }: Rule, call: Circumstances): boolean {
  if (projects && !projects.some((folder) => isInside(call.project, folder))) return false;
  if (writes !== undefined && writes !== call.isWrite()) return false;
  const isNamed = (subject: string) => about?.some((pattern) => isInside(subject, pattern));
  return !about || subjectsOf(call.resources(), undefined).some(isNamed);
}

/** Whether `test` accepts a value at the path `keys`. Where masking or cutting ends the path, it gets the marker. */
function holdsAt(value: Json | undefined, keys: string[], test: (text: string) => boolean, at = 0): boolean {
  if (Array.isArray(value))
    return value.some((item) => !Array.isArray(item) && holdsAt(item, keys, test, at));
  const key = keys[at];
  if (key === undefined) return value !== undefined && typeof value !== 'object' && test(String(value));
  if (isObject(value))
    return holdsAt(Object.hasOwn(value, key) ? value[key] : value[MORE], keys, test, at + 1);
  return typeof value === 'string' && !isIntact(value) && test(value);
}

// macOS stores an accent in a file name as a character of its own. Normalising is slow, and ASCII needs none.
const folded = (text: string) => (/[^ -~]/.test(text) ? text.toLowerCase().normalize() : text.toLowerCase());

function compile(rule: Rule) {
  return Object.entries(rule.args).map(([path, patterns]) => {
    const globs = patterns.map((pattern) => globMatcher(folded(pattern)));
    const [whole, dotted] = [[path], path.split('.')];
    return {
      fits(text: string) {
        const compared = folded(text);
        return globs.some((matches) => matches(compared));
      },
      holds: (args: JsonObject, test: (text: string) => boolean) =>
        holdsAt(args, dotted.length > 1 && Object.hasOwn(args, path) ? whole : dotted, test),
    };
  });
}

const compiled = new WeakMap<Rule, ReturnType<typeof compile>>();

function conditionsOf(rule: Rule) {
  if (!compiled.has(rule)) compiled.set(rule, compile(rule));
  return compiled.get(rule) as ReturnType<typeof compile>;
}

export function argsMatcher(rule: Rule): (args: JsonObject) => boolean {
  const conditions = conditionsOf(rule);
  return (args) => conditions.every(({ holds, fits }) => holds(args, fits));
}

/** As `argsMatcher`, but undefined where the answer lies in something that was masked or cut. */
export function matchesSummary(rule: Rule, summary: JsonObject): boolean | undefined {
  const answers = conditionsOf(rule).map(({ holds, fits }) => {
    if (holds(summary, (text) => isIntact(text) && fits(text))) return true;
    return holds(summary, (text) => !isIntact(text)) ? undefined : false;
  });
  return answers.includes(false) ? false : answers.includes(undefined) ? undefined : true;
}
