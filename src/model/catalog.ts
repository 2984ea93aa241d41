import { globMatcher } from '../base/glob.ts';
import { asArray, asObject, type JsonObject } from '../base/json.ts';

/** A tool as `tools/list` gives it. A transcript may supply only the name. */
export interface Tool {
  name: string;
  description?: string;
  inputSchema?: JsonObject;
  annotations?: { readOnlyHint?: boolean; destructiveHint?: boolean };
}

/** A server's tools, under the server's own names for them. */
export interface Catalog {
  /** The tools that the client shows to the model. */
  tools: Tool[];
  /** The tools that the client's config filters out. */
  hidden?: Tool[];
  /** The list is known to be whole, so the server has no tool that is missing from it. */
  complete?: boolean;
}

/** Patterns of tool names, in which `*` stands for any text. An empty `only` lets every tool through. */
export interface ToolFilter {
  hide: string[];
  only: string[];
}

export function filterTools(tools: Tool[], { hide, only }: ToolFilter): { tools: Tool[]; hidden: Tool[] } {
  const [hiding, keeping] = [hide.map(globMatcher), only.map(globMatcher)];
  const isShown = ({ name }: Tool) =>
    !hiding.some((matches) => matches(name)) &&
    (only.length === 0 || keeping.some((matches) => matches(name)));
  return { tools: tools.filter(isShown), hidden: tools.filter((tool) => !isShown(tool)) };
}

/** The well-formed tools of a list, which may come from any server. */
export const toolsIn = (list: unknown) =>
  asArray(list).filter((tool) => typeof asObject(tool).name === 'string') as unknown as Tool[];

/** Rough, and labelled so wherever it is shown. */
export const BYTES_PER_TOKEN = 4;
export const estimateTokens = (bytes: number) => Math.round(bytes / BYTES_PER_TOKEN);

/** What a tool costs in every request. Clients send the model only these three fields of it. */
export const estimateToolTokens = ({ name, description, inputSchema }: Tool) =>
  estimateTokens(Buffer.byteLength(JSON.stringify({ name, description, inputSchema })));

/** A server whose cursors never end must not fill the memory of whoever reads its list. */
export const MAX_TOOLS = 50_000;
