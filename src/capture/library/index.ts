export type { Json, JsonObject } from '../../base/json.ts';
export type { CallRecord, Mismatch, Outcome, PromptPointer } from '../../model/call.ts';
export type { GuardQuestion } from '../../model/wrap-options.ts';
export { type AttributeOptions, attribute, type ClientTransport } from './attribute.ts';
export {
  assertNoCollisions,
  CollisionError,
  type CollisionOptions,
  findCollisions,
  type NameCollision as Collision,
} from './collisions.ts';
export type { NamedServers, ToolList, ToolLister, ToolPage, ToolSource } from './tool-lists.ts';
