// The command that an entry starts this product with.
import { accessSync, constants, existsSync, realpathSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { UserError } from '../../base/errors.ts';
import { packageFile } from '../../base/package.ts';
import type { Client } from '../../model/clients/client.ts';

const CACHE = /[/\\](?:_npx|dlx(?:-\d+)?|bunx-[^/\\]*|xfs-[0-9a-f]+)[/\\]/;
// A folder with a version in its name goes at the next upgrade, and fnm's goes with the shell.
const SHORT_LIVED = /\d+\.\d+\.\d+|fnm_multishells|[/\\](?:_npx|xfs-[0-9a-f]+|yarn--[^/\\]*)[/\\]/;

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export function onPath(program: string, path = process.env.PATH ?? ''): string[] {
  const extensions = process.platform === 'win32' ? ['', '.exe', '.cmd', '.bat'] : [''];
  const folders = path.split(delimiter).filter(isAbsolute);
  return folders
    .flatMap((folder) => extensions.map((extension) => join(folder, program + extension)))
    .filter(isExecutable);
}

/** A path to the running Node that outlasts an upgrade. Another Node might not match the native modules. */
function lastingNode(): string {
  const real = realpathSync(process.execPath);
  const aliases = [
    real,
    ...onPath('node'),
    real.replace(/\/Cellar\/(node[^/]*)\/[^/]+/, '/opt/$1'),
    real.replace(/\/node-versions\/[^/]+\/installation/, '/aliases/default'),
  ];
  return (
    aliases.find((alias) => !SHORT_LIVED.test(alias) && existsSync(alias) && realpathSync(alias) === real) ??
    real
  );
}

/**
 * On Windows, Roo runs `cmd.exe /c COMMAND ARGS`. If that line starts with a quote and has a second quoted word,
 * cmd.exe drops the first quote and the last. With `call` in front, the line does not start with one.
 */
export const needsCall = (clients: Client[], node = lastingNode, platform = process.platform) =>
  platform === 'win32' && clients.some(({ layout }) => layout?.startsThroughCmd) && /\s/.test(node());

/** The words that start this product. They are absolute, since a desktop app has a bare `PATH`, unless `portable`. */
export function launcher(portable: boolean, clients: Client[]): string[] {
  if (portable) return ['mcp-attrib'];
  const script = packageFile('dist', 'cli.cjs');
  if (CACHE.test(script)) {
    throw new UserError(
      `this copy of mcp-attrib is in a package runner's cache (${script}). Servers would stop working when that is cleared, so install it for good and run it from there.`,
    );
  }
  return [...(needsCall(clients) ? ['call'] : []), lastingNode(), script];
}
