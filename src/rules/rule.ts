import { rivalKey } from '../collisions/predicate.ts';
import { MORE } from '../record/cut.ts';
import { isIntact } from '../record/intact.ts';
import { isObject, type Json, type JsonObject } from '../record/json.ts';
import { matchesGlob } from './glob.ts';

/** Calls of `tool` whose arguments match `args` belong on `server`. */
export interface Rule {
  /** Derived from the pattern, so that a record can say which patterns its full arguments matched. */
  id: string;
  tool: string;
  /** By argument, or by a dotted path into one: patterns of which any may match. */
  args: Record<string, string[]>;
  server: string;
}

export const coversTool = (rule: Rule, tool: string) => matchesGlob(rivalKey(rule.tool), rivalKey(tool));

/**
 * A rule that names its tool holds everywhere. One with a wildcard only chooses among the servers that
 * offer the tool, or `owner=acme` would claim the calls of every server with an `owner` argument.
 */
export const appliesAmong = (rule: Rule, servers: string[]) =>
  !rule.tool.includes('*') || servers.includes(rule.server);

export function describeRule({ tool, args, server }: Rule): string {
  const conditions = Object.entries(args).map(([key, patterns]) => `${key}=${patterns.join('|')}`);
  const calls = tool === '*' ? 'a call' : tool;
  return `${[calls, conditions.join(', ')].filter(Boolean).join(' with ')} belongs on ${server}`;
}

/** In a summary, a marker that stands where the path would go on counts as the value. */
function valuesAt(args: JsonObject, path: string): Json[] {
  let values: Json[] = [args];
  for (const key of Object.hasOwn(args, path) ? [path] : path.split('.')) {
    values = values.flatMap((value) => {
      if (!isObject(value)) return typeof value === 'string' && !isIntact(value) ? [value] : [];
      return (Object.hasOwn(value, key) ? value[key] : value[MORE]) ?? [];
    });
  }
  return values.filter((value) => typeof value !== 'object');
}

// macOS spells accents in file names apart from their letters.
const folded = (text: string) => text.toLowerCase().normalize();

const matchesAny = (patterns: string[], text: string) =>
  patterns.some((pattern) => matchesGlob(folded(pattern), folded(text)));

export const matchesArgs = (rule: Rule, args: JsonObject) =>
  Object.entries(rule.args).every(([path, patterns]) =>
    valuesAt(args, path).some((value) => matchesAny(patterns, String(value))),
  );

/** As `matchesArgs`, but undefined where the answer lies in something that was masked or cut. */
export function matchesSummary(rule: Rule, summary: JsonObject): boolean | undefined {
  const answers = Object.entries(rule.args).map(([path, patterns]) => {
    const texts = valuesAt(summary, path).map(String);
    const whole = texts.filter(isIntact);
    if (whole.some((text) => matchesAny(patterns, text))) return true;
    return whole.length < texts.length ? undefined : false;
  });
  return answers.includes(false) ? false : answers.includes(undefined) ? undefined : true;
}
