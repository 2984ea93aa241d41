// Finds the config files on this machine, and tells whose a file is from its path.

import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { realPath } from '../base/files.ts';
import { matchesGlob } from '../base/glob.ts';
import type { Client, Machine } from '../model/clients/client.ts';
import { clients, folderAbove, projectOfSource } from '../model/clients/index.ts';

export function currentMachine(): Machine {
  const { env, platform } = process;
  const home = homedir();
  const elsewhere: Partial<Record<NodeJS.Platform, string>> = {
    darwin: join(home, 'Library/Application Support'),
    win32: env.APPDATA || join(home, 'AppData/Roaming'),
  };
  return {
    home,
    env,
    platform,
    appData: elsewhere[platform] ?? (env.XDG_CONFIG_HOME || join(home, '.config')),
  };
}

/** The files that exist at a path, whose parts may hold a `*`. */
export function existingFiles(pattern: string): string[] {
  const parts = pattern.split('/');
  const at = parts.findLastIndex((part) => part.includes('*'));
  if (at < 0 || existsSync(pattern)) return existsSync(pattern) ? [resolve(pattern)] : [];
  return existingFiles(parts.slice(0, at).join('/')).flatMap((folder) => {
    try {
      const names = readdirSync(folder).filter((name) => matchesGlob(parts[at] as string, name));
      return names
        .sort()
        .map((name) => resolve(folder, name, ...parts.slice(at + 1)))
        .filter(existsSync);
    } catch {
      return [];
    }
  });
}

/** From `cwd` up to the root of its git repository. Outside one, `cwd` alone. */
export function projectFolders(cwd: string): string[] {
  const folders = [cwd];
  for (let folder = cwd; !existsSync(join(folder, '.git')); folders.push(folder)) {
    if (dirname(folder) === folder) return [cwd];
    folder = dirname(folder);
  }
  return folders;
}

/** A client's configs at `cwd`, each overriding those after it. */
function configsOf({ layout }: Client, cwd: string): string[] {
  if (!layout) return [];
  const folders = projectFolders(cwd);
  const inProject = (pattern: string) => {
    const found = folders.map((folder) => existingFiles(`${folder}/${pattern}`));
    return layout.merges ? found.flat() : (found.find((files) => files.length > 0) ?? []);
  };
  return [
    ...(layout.projectFiles ?? []).flatMap(inProject),
    ...layout.userFiles(currentMachine()).flatMap(existingFiles),
  ];
}

/** The user's configs and those of the project at `cwd`. A file that is linked from two places counts once. */
export const discoverConfigs = (cwd: string, among: Client[] = clients) =>
  distinctFiles(among.flatMap((client) => configsOf(client, cwd)));

export const isSameFile = (a: string, b: string) => realPath(a) === realPath(b);

export function distinctFiles(files: string[]): string[] {
  const real = files.map(realPath);
  return files.filter((_, index) => real.indexOf(real[index] as string) === index);
}

/** `file`, and the other places where a client finds the same file through a link. */
export function findAliases(file: string): string[] {
  const real = realPath(file);
  const project = projectOfFile(file) ?? process.cwd();
  const linked = clients
    .flatMap((client) => configsOf(client, project))
    .filter((other) => realPath(other) === real);
  return [...new Set([file, ...linked])];
}

// Many clients use these file names, so such a file is told apart only by the folder that holds it.
const COMMON_NAME = /^(?:mcp|settings|config|\*)\.\w+$/;

/** The clients that read a file of this path, wherever their folder is. */
export function clientsReading(file: string): Client[] {
  const machine = currentMachine();
  const tailOf = (path: string) => {
    const parts = path.split(/[/\\]/);
    const telling = parts.findLastIndex((part) => part !== '*' && !COMMON_NAME.test(part));
    return parts.slice(telling).join('/');
  };
  const matching = (patternsOf: (layout: NonNullable<Client['layout']>) => string[]) =>
    clients.filter(
      ({ layout }) => layout && patternsOf(layout).some((pattern) => folderAbove(file, pattern)),
    );
  const exact = matching((layout) => [...layout.userFiles(machine), ...(layout.projectFiles ?? [])]);
  return exact.length > 0 ? exact : matching((layout) => layout.userFiles(machine).map(tailOf));
}

export const projectOfFile = (file: string) => projectOfSource(file, homedir());
