import { resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { asString } from '../base/json.ts';
import { readText } from './document.ts';
import type { ConfiguredServer } from './server.ts';

const MAX_BYTES = 1 << 20;

/** The variables in the file that an entry names as its `envFile`. `trim` also removes a byte order mark. */
export function readEnvFile(
  { launch, project, expand }: ConfiguredServer,
  cwd: string,
): Record<string, string> {
  const file = resolve(project ?? cwd, expand(asString(launch.holder.envFile) ?? ''));
  return parseEnv(readText(file, MAX_BYTES).trim()) as Record<string, string>;
}
