export { type AttributeOptions, attribute, type ClientTransport } from './library/attribute.ts';
export {
  assertNoCollisions,
  type Collision,
  CollisionError,
  type CollisionOptions,
  findCollisions,
} from './library/collisions.ts';
export type { NamedServers, ToolList, ToolLister, ToolPage, ToolSource } from './library/tool-lists.ts';
export type { CallRecord, Mismatch, Outcome, PromptPointer } from './record/call.ts';
export type { Json, JsonObject } from './record/json.ts';
