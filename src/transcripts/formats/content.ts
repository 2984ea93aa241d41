// The shapes that several formats share.
import { toolsIn } from '../../record/catalog.ts';
import { parseExact } from '../../record/exact-json.ts';
import { asArray, asObject, asString, isObject, type Json, type JsonObject } from '../../record/json.ts';
import { type Result, toolResult } from '../../record/result.ts';
import type { Call, Ending, Listed } from '../format.ts';

export const objectsIn = (list: Json | undefined) => asArray(list).filter(isObject);

/** The text of a message whose content is a string or a list of parts. */
export const textOf = (content: Json | undefined) =>
  asString(content) ??
  asArray(content)
    .flatMap((part) => asString(part) ?? asString(asObject(part).text) ?? [])
    .join('\n');

/** Anthropic's blocks hold an image's data one level deeper than MCP's. */
const asMcpBlock = (block: Json) =>
  asObject(asObject(block).source).data ? asObject(asObject(block).source) : block;

/** A result that is a string, a list of content blocks or any other value. */
export function resultOf(content: Json | undefined, flagged = false): Result {
  const blocks = Array.isArray(content) ? content.map(asMcpBlock) : (content ?? '');
  return { ...toolResult(isObject(content) ? { structuredContent: content } : { content: blocks }), flagged };
}

/** Arguments that are sent as JSON text, which a model does not always get right. */
export function argsOf(value: Json | undefined): Pick<Call, 'args' | 'argsLost'> {
  if (typeof value !== 'string') return { args: value };
  try {
    const args = parseExact(value.trim() || '{}');
    if (isObject(args)) return { args };
  } catch {
    // It is kept as text.
  }
  return { args: { summary: value }, argsLost: true };
}

/** A failure that the client flagged, which its wording may show to be the user's own doing. */
export function failure(
  result: Result,
  wording: { rejected?: RegExp; cancelled?: RegExp; noSuchTool?: RegExp },
): Ending {
  const head = result.text.slice(0, 300);
  if (wording.rejected?.test(head)) return { outcome: 'rejected' };
  if (wording.cancelled?.test(head)) return { outcome: 'cancelled' };
  return { result: { ...result, flagged: true }, noSuchTool: wording.noSuchTool?.test(head) };
}

export function definitionOf(tool: JsonObject): Listed['definition'] {
  const schema = tool.inputSchema ?? tool.input_schema ?? tool.parameters;
  return { description: asString(tool.description), inputSchema: isObject(schema) ? schema : undefined };
}

/** One server's own list of its tools. */
export const listOf = (server: string, tools: Json | undefined): Listed[] =>
  toolsIn(tools).map((tool) => ({
    name: { server, tool: tool.name },
    definition: definitionOf(asObject(tool)),
  }));

/** Drops what a client put between these tags, which the user did not write. */
export function withoutTagged(text: string, tags: string[]): string {
  return tags.reduce((rest, tag) => {
    const [before, ...inside] = rest.split(`<${tag}>`);
    const after = (part: string) => part.split(`</${tag}>`).slice(1).join('');
    return before + inside.map(after).join('');
  }, text);
}
