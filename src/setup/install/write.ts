// Replaces a config file without ever leaving it half written or overwriting someone else's change.
import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { errorCode, UserError } from '../../base/errors.ts';
import type { Document } from '../../configs/document.ts';

export const contentOf = ({ bom, text }: Document) => bom + text;

/** Throws unless the file is as it was read, and can be replaced. */
export function checkReplaceable(config: Document): void {
  let current: string;
  try {
    const real = realpathSync(config.path);
    for (const path of [real, dirname(real)]) accessSync(path, constants.W_OK);
    current = readFileSync(real, 'utf8');
  } catch (error) {
    throw new UserError(
      `cannot write ${config.path} (${errorCode(error)}). Make it and its folder writable.`,
    );
  }
  if (current !== contentOf(config)) {
    throw new UserError(`${config.path} changed in the meantime, so it was left alone. Run this again.`);
  }
}

/** The replacement is atomic. A link stays a link, and the file keeps its mode and owner. */
export function replaceConfig(config: Document, content: string): void {
  const real = realpathSync(config.path);
  const { mode, uid, gid } = statSync(real);
  const draft = `${real}.mcp-attrib-${process.pid}.tmp`;
  try {
    writeFileSync(draft, content, { mode: 0o600, flush: true });
    const made = statSync(draft);
    if (made.uid !== uid || made.gid !== gid) chownSync(draft, uid, gid);
    chmodSync(draft, mode);
    checkReplaceable(config);
    renameSync(draft, real);
  } finally {
    rmSync(draft, { force: true });
  }
}
