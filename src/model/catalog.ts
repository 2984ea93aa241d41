import { asArray, asObject, type JsonObject } from '../base/json.ts';

/** A tool as `tools/list` gives it. A transcript may supply only the name. */
export interface Tool {
  name: string;
  description?: string;
  inputSchema?: JsonObject;
  annotations?: { readOnlyHint?: boolean; destructiveHint?: boolean };
}

/** The well-formed tools of a list, which may come from any server. */
export const toolsIn = (list: unknown) =>
  asArray(list).filter((tool) => typeof asObject(tool).name === 'string') as unknown as Tool[];

/** Rough, and labelled so wherever it is shown. */
export const BYTES_PER_TOKEN = 4;
export const estimateTokens = (bytes: number) => Math.round(bytes / BYTES_PER_TOKEN);

/** A server whose cursors never end must not fill the memory of whoever reads its list. */
export const MAX_TOOLS = 50_000;
