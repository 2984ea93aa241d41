// The shapes that several formats share.
import { fileURLToPath } from 'node:url';
import { parseExact } from '../../../base/exact-json.ts';
import { asArray, asObject, asString, isObject, type Json, type JsonObject } from '../../../base/json.ts';
import { toolsIn } from '../../../model/catalog.ts';
import { type Result, toolResult } from '../../../model/result.ts';
import type { CallEnding, ListedTool, TranscriptCall } from '../format.ts';

/** What Claude Code and Qwen Code put in place of an empty result. */
export const NO_OUTPUT = /^\(\S+ completed with no output\)$/;

/** How a client words the failures that are its own doing and not the server's. */
export interface Wording {
  rejected?: RegExp;
  cancelled?: RegExp;
  noSuchTool?: RegExp;
}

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

/** The value in a string of JSON. Anything else comes back as it is. */
export function parseIfJson(value: Json | undefined): Json | undefined {
  try {
    return typeof value === 'string' ? parseExact(value) : value;
  } catch {
    return value;
  }
}

/** The folder that an editor's URI names, unless that is on another machine. */
export function pathOfUri(uri: string): string | undefined {
  try {
    return fileURLToPath(uri);
  } catch {
    return undefined;
  }
}

/** Arguments that are sent as JSON text, which a model does not always get right. */
export function argsOf(value: Json | undefined): Pick<TranscriptCall, 'args' | 'argsLost'> {
  if (typeof value !== 'string') return { args: value };
  const args = parseIfJson(value.trim() || '{}');
  return isObject(args) ? { args } : { args: { summary: value }, argsLost: true };
}

/** A failure that the client flagged, which its wording may show to be the user's own doing. */
export function failure(result: Result, wording: Wording): CallEnding {
  const head = result.text.slice(0, 300);
  if (wording.rejected?.test(head)) return { outcome: 'rejected' };
  if (wording.cancelled?.test(head)) return { outcome: 'cancelled' };
  if (!wording.noSuchTool?.test(head)) return { result: { ...result, flagged: true } };
  // Some clients go on to list every tool there is.
  return { result: resultOf(result.text.split(' Available tools: ', 1)[0], true), noSuchTool: true };
}

export function definitionOf(tool: JsonObject): ListedTool['definition'] {
  const schema = tool.inputSchema ?? tool.input_schema ?? tool.parameters;
  return { description: asString(tool.description), inputSchema: isObject(schema) ? schema : undefined };
}

/** One server's own list of its tools. */
export const listOf = (server: string, tools: Json | undefined): ListedTool[] =>
  toolsIn(tools).map((tool) => ({
    name: { server, tool: tool.name },
    definition: definitionOf(asObject(tool)),
  }));

export const betweenTags = (text: string, tag: string) =>
  text.split(`<${tag}>`, 2)[1]?.split(`</${tag}>`, 1)[0];

/** Drops what a client put between these tags, which the user did not write. */
export function withoutTagged(text: string, tags: string[]): string {
  return tags.reduce((rest, tag) => {
    const [before, ...inside] = rest.split(`<${tag}>`);
    const after = (part: string) => part.split(`</${tag}>`).slice(1).join('');
    return before + inside.map(after).join('');
  }, text);
}
