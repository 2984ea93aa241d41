import type { Format } from './format.ts';
import { json } from './json.ts';
import { toml } from './toml.ts';
import { yaml } from './yaml.ts';

export function formatOf(file: string): Format {
  if (/\.toml$/i.test(file)) return toml;
  return /\.ya?ml$/i.test(file) ? yaml : json;
}
