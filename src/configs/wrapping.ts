// Reads the wrapper back out of an entry's command line.
import type { Json } from '../record/json.ts';
import { WRAP_FLAGS } from '../relay/options.ts';

export type Flag = [flag: string, value?: string];

export interface Wrapping {
  /** The words before `wrap`, such as Node and this product's script. */
  launcher: string[];
  flags: Flag[];
  /** The server's own command and arguments. Empty for a remote server. */
  inner: Json[];
  layers: number;
}

const OUR_COMMAND = /(?:^|[/\\])(?:mcp-attrib(?:@[\w.-]+|\.cmd)?|cli\.cjs)$/;
const SWITCHES = WRAP_FLAGS.map(([usage]) => usage).filter((usage) => !usage.includes('<'));

/** Unlike the wrapper's own parser this rejects nothing, so that a broken entry can be reported and mended. */
export function wrappingOf(words: Json[]): Wrapping | undefined {
  const at = words.indexOf('wrap');
  const launcher = words.slice(0, at).map(String);
  if (at < 1 || !OUR_COMMAND.test(launcher.at(-1) as string)) return undefined;
  const inner = words.slice(at + 1);
  const flags: Flag[] = [];
  while (`${inner[0]}`.startsWith('-')) {
    const [flag = '', attached] = `${inner.shift()}`.split(/=(.*)/s);
    if (flag === '--') break;
    flags.push(SWITCHES.includes(flag) ? [flag] : [flag, attached ?? `${inner.shift() ?? ''}`]);
  }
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
  wrapping?.flags.filter(([flag]) => flag === wanted).map(([, value = '']) => value) ?? [];

export const flagValue = (wrapping: Wrapping | undefined, wanted: string) =>
  flagValues(wrapping, wanted).at(-1);
