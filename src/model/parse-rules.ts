import { hash } from 'node:crypto';
import { errorMessage, UserError } from '../base/errors.ts';
import { parseExact } from '../base/exact-json.ts';
import { isObject, type Json } from '../base/json.ts';
import type { Rule } from './rule.ts';

const MAX_RULES = 1000;
const EXAMPLE =
  '{ "rules": [{ "tool": "create_issue", "args": { "owner": "acme" }, "server": "github-work" }] }';

// The wrapper reads rules and may load no library. Blanking keeps the positions that errors give.
const STRING_OR_COMMENT = /"(?:[^"\\\n]|\\.)*"?|\/\/[^\n]*|\/\*[\s\S]*?(?:\*\/|$)/g;
const STRING_OR_LAST_COMMA = /"(?:[^"\\\n]|\\.)*"?|,(?=\s*[\]}])/g;
const blankUnlessString = (token: string) => (token[0] === '"' ? token : token.replace(/[^\n]/g, ' '));

function parseJsonc(text: string): Json {
  const json = text
    .replace(STRING_OR_COMMENT, blankUnlessString)
    .replace(STRING_OR_LAST_COMMA, blankUnlessString);
  try {
    return json.trim() === '' ? { rules: [] } : parseExact(json);
  } catch (error) {
    // The parser gives either a position or the text around the fault.
    const [, position, near] = /position (\d+)|, \.*(".*")\.* is not/s.exec(errorMessage(error)) ?? [];
    const line = position && ` at line ${json.slice(0, Number(position)).split('\n').length}`;
    throw new Error(`it is not valid JSON${line ?? (near ? ` near ${near.replace(/\s+/g, ' ')}` : '')}`);
  }
}

function patternsOf(value: Json, where: string): string[] {
  const patterns = Array.isArray(value) ? value : [value];
  if (patterns.length === 0 || patterns.some((pattern) => typeof pattern === 'object')) {
    throw new Error(`${where} must be text, a number, true or false, or a list of those`);
  }
  return patterns.map(String);
}

function toRule(raw: Json, index: number): Rule {
  const where = `rule ${index + 1}`;
  if (!isObject(raw)) throw new Error(`${where} is not an object`);
  const { tool = '*', args = {}, server, ...unknown } = raw;
  const [stray] = Object.keys(unknown);
  if (stray !== undefined) throw new Error(`${where} has the unknown key "${stray}"`);
  if (typeof server !== 'string' || !server) throw new Error(`${where} needs a "server"`);
  if (typeof tool !== 'string' || !tool) throw new Error(`"tool" of ${where} must be text`);
  if (!isObject(args)) throw new Error(`"args" of ${where} must be an object`);
  const patterns = Object.entries(args).map(([key, value]) => [
    key,
    patternsOf(value, `"${key}" of ${where}`),
  ]);
  if (tool === '*' && patterns.length === 0) throw new Error(`${where} needs a "tool" or "args"`);
  const id = hash('sha256', JSON.stringify([tool, patterns])).slice(0, 8);
  return { id, tool, args: Object.fromEntries(patterns), server };
}

/** JSON with comments and trailing commas. `file` is only for the error. */
export function parseRules(text: string, file: string): Rule[] {
  try {
    if (text.includes('\0') || text.includes('\uFFFD')) throw new Error('it is not UTF-8');
    const document = parseJsonc(text);
    const rules = isObject(document) ? document.rules : undefined;
    if (!Array.isArray(rules)) throw new Error('it has no "rules" list');
    if (rules.length > MAX_RULES) throw new Error(`it has more than ${MAX_RULES} rules`);
    return rules.map(toRule);
  } catch (error) {
    throw new UserError(
      `Cannot use ${file}: ${errorMessage(error)}. It must be UTF-8, in the form ${EXAMPLE}`,
    );
  }
}
