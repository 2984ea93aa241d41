// Creates, replaces or removes a config file without ever leaving it half written or overwriting someone else's change.
import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { errorCode, UserError } from '../../base/errors.ts';
import { renameOnto, replaceFile } from '../../base/files.ts';
import type { FileChange } from './plan.ts';

/** The outermost of the folders that a new file needs, or the file itself if its folder exists. */
export const firstMissingPath = (path: string): string =>
  existsSync(dirname(path)) ? path : firstMissingPath(dirname(path));

/** Why a file cannot be written, if it cannot. */
export function readWriteFault(path: string): string | undefined {
  try {
    // A link that leads nowhere counts as a file, so that it is reported and not replaced.
    const real = lstatSync(path, { throwIfNoEntry: false }) && realpathSync(path);
    for (const place of real ? [real, dirname(real)] : [dirname(firstMissingPath(path))])
      accessSync(place, constants.W_OK);
    return undefined;
  } catch (error) {
    return `cannot write ${path} (${errorCode(error)}). Make it and its folder writable.`;
  }
}

/** Throws unless the file is as it was read, and can be changed. */
export function checkWritable({ path, before }: FileChange): void {
  const fault = readWriteFault(path);
  if (fault) throw new UserError(fault);
  if (before !== (existsSync(path) ? readFileSync(path, 'utf8') : undefined))
    throw new UserError(`${path} changed in the meantime, so it was left alone. Run this again.`);
}

/** The replacement is atomic. A link stays a link, and the file keeps its mode and owner. */
function replaceConfig(change: FileChange, content: string): void {
  const real = realpathSync(change.path);
  const { mode, uid, gid } = statSync(real);
  const draft = `${real}.mcp-attrib-${process.pid}.tmp`;
  try {
    writeFileSync(draft, content, { mode: 0o600, flush: true });
    const made = statSync(draft);
    if (made.uid !== uid || made.gid !== gid) chownSync(draft, uid, gid);
    chmodSync(draft, mode);
    checkWritable(change);
    renameOnto(draft, real);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** `createdPath` is the outermost folder that was made for the file. Those folders go too, while they are empty. */
function removeConfig(path: string, createdPath = path): void {
  rmSync(path);
  for (let folder = dirname(path); folder.startsWith(createdPath); folder = dirname(folder)) {
    if (lstatSync(folder).isSymbolicLink() || readdirSync(folder).length > 0) return;
    rmdirSync(folder);
  }
}

export function writeChange(change: FileChange): void {
  const { path, before, after, createdPath } = change;
  checkWritable(change);
  if (after === undefined) removeConfig(path, createdPath);
  else if (before === undefined) replaceFile(path, after);
  else replaceConfig(change, after);
}
