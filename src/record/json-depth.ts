/** How deep a config or a list of tools may nest. */
export const MAX_DEPTH = 100;

export const isTooDeep = (value: unknown, room = MAX_DEPTH): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (room === 0 || Object.values(value).some((inner) => isTooDeep(inner, room - 1)));
