import { hash } from 'node:crypto';
import { type Node, type ParseError, parseTree } from 'jsonc-parser';
import * as v from 'valibot';
import { groupBy } from '../base/collections.ts';
import { errorMessage, UserError } from '../base/errors.ts';
import { parseExact } from '../base/exact-json.ts';
import { isObject, type Json, type JsonObject } from '../base/json.ts';
import type { Rule } from './rule.ts';

const MAX_RULES = 1000;
const FULL_PATH = /^(?:[/\\*]|~(?:[/\\]|$)|[a-z]:)/i;
const RESOURCE = /^\w+ \S/;
const EXAMPLE =
  '{ "rules": [{ "tool": "create_issue", "args": { "owner": "acme" }, "server": "github-work" }] }';

/** The parser's own values would round a big integer, such as the id of a channel. */
function exactValue(node: Node, text: string): Json {
  if (node.type === 'number') return parseExact(text.slice(node.offset, node.offset + node.length));
  const children = node.children?.map((child) => exactValue(child, text));
  if (!children) return node.value;
  if (node.type !== 'object') return children;
  // The later of two equal keys would silently lift the rules under the earlier one.
  const [repeated] =
    [...groupBy(children as [string, Json][], ([key]) => key)].find(([, same]) => same.length > 1) ?? [];
  if (repeated !== undefined) throw new Error(`it has the key "${repeated}" twice in one object`);
  return Object.fromEntries(children as [string, Json][]);
}

function parseJsonc(text: string): Json {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (first)
    throw new Error(`it is not valid JSON at line ${text.slice(0, first.offset).split('\n').length}`);
  return tree ? exactValue(tree, text) : { rules: [] };
}

const isPattern = (value: Json) => typeof value !== 'object';
const listed = (value: Json) => (Array.isArray(value) ? value : [value]);

/** `where` names the rule in each message. */
function ruleSchema(where: string) {
  const name = (message: string) => v.pipe(v.string(message), v.nonEmpty(message));
  const needsServer = `${where} needs a "server" or a "protect", but not both`;
  const textOrList = (form: RegExp, message: string) =>
    v.pipe(
      v.custom<Json>(() => true),
      v.transform(listed),
      v.array(v.pipe(v.string(message), v.regex(form, message))),
      v.nonEmpty(message),
    );
  // The arguments are checked as entries, because `v.record` would skip one that is named `constructor`.
  const conditions = v.pipe(
    v.custom<JsonObject>(isObject, `"args" of ${where} must be an object`),
    v.transform((args) => Object.entries(args).map(([key, value]) => [key, listed(value)] as const)),
    v.checkItems(
      ([, patterns]) => patterns.length > 0 && patterns.every(isPattern),
      ({ input: [key] }) => `"${key}" of ${where} must be text, a number, true or false, or a list of those`,
    ),
    v.transform((entries) => entries.map(([key, patterns]) => [key, patterns.map(String)] as const)),
  );
  return v.pipe(
    v.custom<unknown>(isObject, `${where} is not an object`),
    v.strictObject(
      {
        tool: v.optional(name(`"tool" of ${where} must be text`), '*'),
        args: v.optional(conditions, {}),
        about: v.optional(
          textOrList(RESOURCE, `"about" of ${where} must be a kind and a name, such as "repo acme/site"`),
        ),
        project: v.optional(textOrList(FULL_PATH, `"project" of ${where} must be a folder's full path`)),
        writes: v.optional(v.boolean(`"writes" of ${where} must be true or false`)),
        server: v.optional(name(needsServer)),
        protect: v.optional(name(`"protect" of ${where} must be a server's name`)),
        action: v.optional(v.picklist(['ask', 'block'], `"action" of ${where} must be "ask" or "block"`)),
      },
      ({ input }) => `${where} has the unknown key "${input}"`,
    ),
    v.check(({ server, protect }) => !server !== !protect, needsServer),
    v.check(
      ({ protect, writes }) => !protect || writes !== false,
      `${where} protects a server from writes, so its "writes" cannot be false`,
    ),
    v.check(
      ({ tool, args, about, project, writes, protect }) =>
        tool !== '*' ||
        args.length > 0 ||
        [about, project, writes, protect].some((given) => given !== undefined),
      `${where} needs a "tool" or "args", or else "about", "project" or "writes"`,
    ),
  );
}

/** `where` names the rule in an error, and `home` is the folder that `~` stands for. */
export function parseRule(raw: Json, where: string, home: string): Rule {
  const { success, output, issues } = v.safeParse(ruleSchema(where), raw, {
    abortPipeEarly: true,
  });
  // An unknown key is reported last. It is often a mistyped one, which explains the other faults.
  if (!success) throw new UserError(issues.at(-1)?.message);
  const { tool, args, about, project, writes, server = '', protect, action } = output;
  // The log holds the ids of rules that have only a tool and arguments, so those ids must stay as they are.
  const scope = about || project || writes !== undefined ? [about, project, writes] : [];
  const id = hash('sha256', JSON.stringify([tool, args, ...scope])).slice(0, 8);
  const projects = project?.map((folder) => folder.replace(/^~/, () => home));
  const pattern = { id, tool, args: Object.fromEntries(args), about, projects };
  return protect
    ? { ...pattern, server: protect, protects: true, action: action ?? 'ask' }
    : { ...pattern, writes, server, action };
}

/** JSON with comments and trailing commas. `file` is only for the error. */
export function parseRules(text: string, file: string, home = '~'): Rule[] {
  try {
    if (text.includes('\0') || text.includes('\uFFFD')) throw new Error('it is not UTF-8');
    const document = parseJsonc(text);
    const rules = isObject(document) ? document.rules : undefined;
    if (!Array.isArray(rules)) throw new Error('it has no "rules" list');
    if (rules.length > MAX_RULES) throw new Error(`it has more than ${MAX_RULES} rules`);
    return rules.map((raw, index) => parseRule(raw, `rule ${index + 1}`, home));
  } catch (error) {
    const cause = error instanceof RangeError ? 'it is nested too deeply' : errorMessage(error);
    throw new UserError(`Cannot use ${file}: ${cause}. It must be UTF-8, in the form ${EXAMPLE}`);
  }
}
