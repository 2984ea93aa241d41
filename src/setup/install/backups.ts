// The backups of configs, kept in the store. Each one's name holds a hash of the text that replaced it, which lets
// `uninstall` tell whether anyone else has changed the file since.

import { hash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { replaceFile } from '../../base/files.ts';
import { type Document, parseDocument } from '../../configs/document.ts';
import { privateFile } from '../../store/paths.ts';

const ORIGIN = 'origin.txt';

const digest = (text: string) => hash('sha256', text).slice(0, 12);
const folderOf = (store: string, config: string) =>
  privateFile(store, 'backups', digest(realpathSync(config)));

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort().reverse();
  } catch {
    return [];
  }
}

export function saveBackup(store: string, config: string, content: string, replacement: string): string {
  const folder = folderOf(store, config);
  const time = new Date().toISOString().replace(/[-:.]/g, '');
  const file = join(folder, `${time}-${digest(replacement)}-${basename(config)}`);
  replaceFile(file, content);
  replaceFile(join(folder, ORIGIN), config);
  return file;
}

interface Backup {
  document: Document;
  wasReplacedBy(content: string): boolean;
}

/** A file's earlier versions, newest first. They only refine a result, so one that cannot be read ends the list. */
export function* readBackups(store: string, config: string): Generator<Backup> {
  try {
    const folder = folderOf(store, config);
    for (const name of namesIn(folder).filter((name) => name !== ORIGIN && !name.endsWith('.tmp'))) {
      yield {
        document: parseDocument(config, readFileSync(join(folder, name), 'utf8')),
        wasReplacedBy: (content) => name.split('-')[1] === digest(content),
      };
    }
  } catch {
    return;
  }
}

/** Every config that was changed through this store, and the folder of its backups. */
export function readBackupFolders(store: string): { config: string; folder: string }[] {
  const root = privateFile(store, 'backups');
  return namesIn(root)
    .map((name) => join(root, name))
    .filter((folder) => existsSync(join(folder, ORIGIN)))
    .map((folder) => ({ config: readFileSync(join(folder, ORIGIN), 'utf8'), folder }));
}

export const removeBackupFolder = (folder: string) => rmSync(folder, { recursive: true, force: true });
