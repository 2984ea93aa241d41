// The wrapper runs on Node, so an entry's NODE_OPTIONS would act on it too. Under another name it reaches only the server.

import { asArray, asObject, asString, isObject } from '../../base/json.ts';
import { readEnvFile } from '../../configs/env-file.ts';
import type { Launch } from '../../configs/launch.ts';
import type { ConfiguredServer } from '../../configs/server.ts';
import { INHERITING_LISTS } from '../../model/clients/entry-keys.ts';
import { FOR_SERVER } from '../../model/wrap-options.ts';

const OWN_NAME = 'NODE_OPTIONS';
const WRAPPED_NAME = FOR_SERVER + OWN_NAME;

function renameVariable({ holder, keys }: Launch, from: string, to: string): void {
  const env = holder[keys.env];
  if (!isObject(env) || !(from in env) || to in env) return;
  holder[keys.env] = Object.fromEntries(
    Object.entries(env).map(([name, value]) => [name === from ? to : name, value]),
  );
}

export const keepNodeOptionsForServer = (launch: Launch) => renameVariable(launch, OWN_NAME, WRAPPED_NAME);
export const restoreNodeOptions = (launch: Launch) => renameVariable(launch, WRAPPED_NAME, OWN_NAME);

/** Whether an entry's own variables give its server NODE_OPTIONS, wrapped or not. */
export const setsNodeOptions = ({ holder, keys }: Launch) =>
  [OWN_NAME, WRAPPED_NAME].some((name) => name in asObject(holder[keys.env]));

/** The plain name is meant for the wrapper if both names are set, or if the server is remote and so is not started. */
export function givesWrapperNodeOptions({ launch: { holder, keys }, remote }: ConfiguredServer): boolean {
  const env = asObject(holder[keys.env]);
  return !remote && OWN_NAME in env && !(WRAPPED_NAME in env);
}

/** The key by which the client adds NODE_OPTIONS from elsewhere, where `install` cannot rename it. */
export function readNodeOptionsSource(server: ConfiguredServer, cwd: string): string | undefined {
  const { holder } = server.launch;
  const list = INHERITING_LISTS.find((key) => asArray(holder[key]).includes(OWN_NAME));
  const file = asString(holder.envFile);
  if (list || !file) return list;
  try {
    return OWN_NAME in readEnvFile(server, cwd) ? 'envFile' : undefined;
  } catch {
    // The client cannot start the entry either, with a wrapper or without.
    return undefined;
  }
}
