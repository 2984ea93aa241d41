// The parts of a hook's registration that several clients have in common.
import type { JsonObject } from '../../base/json.ts';
import type { Machine } from './client.ts';

/** A matcher with the commands that it runs, as Claude Code has it and others have copied. */
export const matcherGroup = (matcher: string, command: string, more?: JsonObject): JsonObject => ({
  matcher,
  hooks: [{ type: 'command', command, ...more }],
});

/** For a client that refuses the call when a hook fails, as ours would once Node or this package is removed. */
export const neverFailing = (command: string) => `${command}; exit 0`;

export const disableAllHooks = (settings: JsonObject) =>
  settings.disableAllHooks === true ? '"disableAllHooks": true' : undefined;

/** An administrator's settings for Gemini CLI, or for Qwen Code, which is derived from it. */
export function systemSettingsFile({ platform }: Machine, name: string, nameOnMac: string): string {
  if (platform === 'darwin') return `/Library/Application Support/${nameOnMac}/settings.json`;
  return `${platform === 'win32' ? 'C:/ProgramData' : '/etc'}/${name}/settings.json`;
}
