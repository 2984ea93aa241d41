// Reads the wrapper back out of an entry's command line.
import { asString, type Json, type JsonObject } from '../base/json.ts';
import { type Flag, splitFlags, valuesOf } from './wrap-flags.ts';

export interface Wrapping {
  /** The words before `wrap`, such as Node and this product's script. */
  launcher: string[];
  flags: Flag[];
  /** The server's own command and arguments. Empty for a remote server. */
  inner: Json[];
  layers: number;
}

const OUR_COMMAND = /(?:^|[/\\])(?:mcp-attrib(?:@[\w.-]+|\.cmd)?|cli\.cjs)$/;

/** Unlike the wrapper's own parser this rejects nothing, so that a broken entry can be reported and mended. */
export function wrappingOf(words: Json[]): Wrapping | undefined {
  const at = words.indexOf('wrap');
  const launcher = words.slice(0, at).map(String);
  if (at < 1 || !OUR_COMMAND.test(launcher.at(-1) as string)) return undefined;
  const { flags, command: inner } = splitFlags(words.slice(at + 1));
  if (!flags.some(([flag]) => flag === '--name')) return undefined;
  const nested = wrappingOf(inner);
  return {
    launcher,
    flags: [...(nested?.flags ?? []), ...flags],
    inner: nested?.inner ?? inner,
    layers: 1 + (nested?.layers ?? 0),
  };
}

export const flagValues = (wrapping: Wrapping | undefined, wanted: string) =>
  valuesOf(wrapping?.flags ?? [], wanted);

export const flagValue = (wrapping: Wrapping | undefined, wanted: string) =>
  flagValues(wrapping, wanted).at(-1);

/** The variable that each header comes from. */
export const headerVariables = (wrapping: Wrapping | undefined): Record<string, string> =>
  Object.fromEntries(flagValues(wrapping, '--header-env').map((pair) => [...pair.split('='), '']));

/** A remote wrapper's URL as written: among its flags, or in the variable of `env` that they name. */
export function wrappedUrl(wrapping: Wrapping | undefined, env: JsonObject): string | undefined {
  const variable = flagValue(wrapping, '--url-env');
  if (variable === undefined) return flagValue(wrapping, '--url');
  return asString(env[variable]) ?? process.env[variable] ?? `\${${variable}}`;
}
