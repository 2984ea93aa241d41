// Finds, adds and removes our hook in the value of a settings file. The user's own hooks are never touched.
import {
  asArray,
  asObject,
  asString,
  isObject,
  isSameJson,
  type Json,
  type JsonObject,
} from '../../base/json.ts';
import type { HookSettings } from '../../model/clients/client.ts';
import type { Document } from '../document.ts';
import { type HookCommand, parseHookCommand } from './command.ts';

const COMMAND_KEYS = ['command', 'bash', 'powershell'];

/** An item of an event's list either runs a command itself, or is a matcher with a list of such handlers. */
const handlersOf = (item: Json): JsonObject[] =>
  isObject(item) ? (Array.isArray(item.hooks) ? item.hooks.map(asObject) : [item]) : [];

const commandOf = (handler: Json) =>
  COMMAND_KEYS.map((key) => parseHookCommand(asString(asObject(handler)[key]) ?? '')).find(Boolean);

export interface HookHandler {
  event: string;
  /** The place of its item in the event's list, and its own place in that item. */
  position: [number, number];
  matcher?: Json;
  handler: JsonObject;
  command: HookCommand;
}

export const findOurHandlers = (value: JsonObject): HookHandler[] =>
  Object.entries(asObject(value.hooks)).flatMap(([event, list]) =>
    asArray(list).flatMap((item, inList) =>
      handlersOf(item).flatMap((handler, inItem): HookHandler[] => {
        const command = commandOf(handler);
        return command
          ? [{ event, position: [inList, inItem], matcher: asObject(item).matcher, handler, command }]
          : [];
      }),
    ),
  );

/** An MCP tool of a server that nobody has, as each of the clients would name it. */
const SAMPLE_TOOLS = ['mcp__q7__zx_j', 'mcp_q7_zx_j', 'q7-zx_j', 'MCP:zx_j'];

function matchesTool(matcher: Json | undefined, tool: string): boolean {
  try {
    return matcher === '*' || new RegExp(asString(matcher) ?? '').test(tool);
  } catch {
    return false;
  }
}

/** A matcher of the user's that misses a tool which ours would match. */
export function findNarrowerMatcher(handlers: HookHandler[], { item }: HookSettings): string | undefined {
  const narrower = handlers.find(({ event, matcher }) =>
    SAMPLE_TOOLS.some((tool) => matchesTool(item('', event).matcher, tool) && !matchesTool(matcher, tool)),
  );
  return asString(narrower?.matcher);
}

/** Says what is wrong with the place where the hook would go. Of a key that is there twice, a client reads only one. */
export function findObstacle(
  { value: { hooks }, format, text }: Document,
  { events }: HookSettings,
): string | undefined {
  if (!isObject(hooks ?? {})) return '"hooks" is not an object';
  const event = events.find((event) => !Array.isArray(asObject(hooks)[event] ?? []));
  if (event) return `"hooks.${event}" is not a list`;
  const holders = format.locate(text).members.filter(({ key }) => key === 'hooks');
  const keys = [...holders, ...(holders[0]?.value.members ?? [])].map(({ key }) => key);
  const repeated = ['hooks', ...events].find((key) => keys.indexOf(key) < keys.lastIndexOf(key));
  return repeated && `"${repeated}" is there twice`;
}

/**
 * Changes `value` in place. A handler that is there already only gets the new command, so a timeout that the user
 * gave it stays. A new one goes last, because Codex remembers by their places which hooks the user has trusted.
 */
export function addHook(
  value: JsonObject,
  { events, item, required = {} }: HookSettings,
  line: string,
): void {
  for (const [key, setting] of Object.entries(required)) value[key] ??= setting;
  value.hooks ??= {};
  const hooks = value.hooks as JsonObject;
  for (const event of events) {
    const list = asArray(hooks[event]);
    const fresh = item(line, event);
    const ours = list.flatMap(handlersOf).filter(commandOf);
    const commands = Object.entries(handlersOf(fresh)[0] ?? {}).filter(([key]) =>
      [...COMMAND_KEYS, 'shell'].includes(key),
    );
    for (const handler of ours) Object.assign(handler, Object.fromEntries(commands));
    if (ours.length === 0) hooks[event] = [...list, fresh];
  }
}

/** With `keepsPlace`, an item that is left empty stays, so that the items after it do not move. */
function withoutOurHandlers(item: Json, keepsPlace: boolean): Json[] {
  if (!handlersOf(item).some(commandOf)) return [item];
  const others = asArray(asObject(item).hooks).filter((handler) => !commandOf(handler));
  return others.length > 0 || keepsPlace ? [{ ...asObject(item), hooks: others }] : [];
}

/**
 * Changes `value` in place. What that leaves empty goes too, unless it was empty in the `original` file. A client that
 * `trustsByPlace`, as Codex does, would stop running any hook of the user's that moved up.
 */
export function removeHook(value: JsonObject, original: JsonObject = {}, trustsByPlace = false): void {
  const restore = (holder: JsonObject, key: string, was: Json | undefined) => {
    if (Object.keys(holder[key] as JsonObject).length > 0) return;
    if (was === null || isSameJson(was, holder[key])) holder[key] = was as Json;
    else delete holder[key];
  };
  const events = new Set(findOurHandlers(value).map(({ event }) => event));
  const hooks = value.hooks as JsonObject;
  for (const event of events) {
    const items = asArray(hooks[event]);
    const lastOfUser = items.findLastIndex((item) => handlersOf(item).some((handler) => !commandOf(handler)));
    hooks[event] = items.flatMap((item, at) => withoutOurHandlers(item, trustsByPlace && at < lastOfUser));
    restore(hooks, event, asObject(original.hooks)[event]);
  }
  if (events.size > 0) restore(value, 'hooks', original.hooks);
}
