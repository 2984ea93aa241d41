// The backups of configs, kept in the store. Each one's name holds a hash of the text that replaced it, which lets
// `uninstall` tell whether anyone else has changed the file since.

import { hash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { replaceFile } from '../../base/files.ts';
import { type Document, parseDocument } from '../../configs/document.ts';
import { privateFile } from '../../store/paths.ts';

const ORIGIN = 'origin.txt';
// In place of a backup, a file that `install` created has a note of the first folder that was made for it.
const CREATED = '.created';

const digest = (text: string) => hash('sha256', text).slice(0, 12);

/** A file has the same real path before it is created as after. */
const realPathToBe = (path: string): string =>
  existsSync(path) ? realpathSync(path) : join(realPathToBe(dirname(path)), basename(path));

const folderOf = (store: string, config: string) =>
  privateFile(store, 'backups', digest(realPathToBe(config)));

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort().reverse();
  } catch {
    return [];
  }
}

function save(store: string, config: string, name: string, content: string): string {
  const folder = folderOf(store, config);
  const time = new Date().toISOString().replace(/[-:.]/g, '');
  const file = join(folder, `${time}-${name}`);
  replaceFile(file, content);
  replaceFile(join(folder, ORIGIN), config);
  return file;
}

export const saveBackup = (store: string, config: string, content: string, replacement: string) =>
  save(store, config, `${digest(replacement)}-${basename(config)}`, content);

export const saveCreatedPath = (store: string, config: string, createdPath: string) =>
  save(store, config, basename(config) + CREATED, createdPath);

export function readCreatedPath(store: string, config: string): string | undefined {
  const folder = folderOf(store, config);
  const name = namesIn(folder).find((name) => name.endsWith(CREATED));
  return name && readFileSync(join(folder, name), 'utf8');
}

interface Backup {
  document: Document;
  wasReplacedBy(content: string): boolean;
}

/**
 * A file's earlier versions since it was created, newest first. They only refine a result, so one that cannot be
 * read ends the list.
 */
export function* readBackups(store: string, config: string): Generator<Backup> {
  try {
    const folder = folderOf(store, config);
    for (const name of namesIn(folder).filter((name) => name !== ORIGIN && !name.endsWith('.tmp'))) {
      if (name.endsWith(CREATED)) return;
      yield {
        document: parseDocument(config, readFileSync(join(folder, name), 'utf8')),
        wasReplacedBy: (content) => name.split('-')[1] === digest(content),
      };
    }
  } catch {
    return;
  }
}

export interface BackupFolder {
  config: string;
  folder: string;
  hasBackups: boolean;
}

/** Every config that was changed through this store, and the folder of its backups. */
export function readBackupFolders(store: string): BackupFolder[] {
  const root = privateFile(store, 'backups');
  return namesIn(root)
    .map((name) => join(root, name))
    .filter((folder) => existsSync(join(folder, ORIGIN)))
    .map((folder) => ({
      config: readFileSync(join(folder, ORIGIN), 'utf8'),
      folder,
      hasBackups: namesIn(folder).some((name) => name !== ORIGIN && !name.endsWith(CREATED)),
    }));
}

export const removeBackupFolder = (folder: string) => rmSync(folder, { recursive: true, force: true });

/** The configs that `install` has changed through this store. */
export const readChangedConfigs = (store: string) => readBackupFolders(store).map(({ config }) => config);
