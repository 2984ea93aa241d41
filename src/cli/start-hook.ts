// Starts `mcp-attrib hook`, which runs twice for every call and so has to start fast. Most of a short run goes to
// compiling, so V8's compiled code is kept in the store. Node has this built in only from version 22.
import { hash } from 'node:crypto';
import { closeSync, constants, fstatSync, openSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, sep } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { replaceFile } from '../base/files.ts';
import { shortKey } from '../base/short-key.ts';
import { storeDir } from '../base/store-dir.ts';
import type * as Hook from '../capture/hooks/hook.ts';
import { hookFile } from '../store/hooks.ts';

// Each pattern is used on a few short texts, so optimizing it takes longer than it saves.
const V8_FLAGS = '--no-regexp-optimization --no-regexp-peephole-optimization --regexp-tier-up-ticks=1000';

interface Compiled {
  /** The kinds of event that have run. V8 compiles a function only once it is called. */
  kinds: string[];
  code: Buffer;
}

/** Whoever can write the file can run code as this user, so it must be the user's own, and no link to another file. */
function readOwnFile(file: string): Buffer {
  const fd = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  const { uid, mode } = fstatSync(fd);
  const isOwn = process.getuid
    ? uid === process.getuid() && (mode & 0o077) === 0
    : // Node cannot read a file's permissions on Windows, where the home folder is private by default.
      file.startsWith(homedir() + sep);
  const content = isOwn ? readFileSync(fd) : Buffer.alloc(0);
  closeSync(fd);
  return content;
}

/** V8 would run damaged code, or that of another build. The file's name stands for the build. */
const checksum = (file: string, code: Buffer) => hash('sha1', basename(file) + hash('sha1', code));

/** The first line has the checksum and the kinds, and the code follows. */
function readCompiled(file: string): Compiled | undefined {
  try {
    const content = readOwnFile(file);
    const end = content.indexOf('\n');
    const [check, ...kinds] = content.toString('utf8', 0, end).split(' ');
    const code = content.subarray(end + 1);
    return checksum(file, code) === check ? { kinds, code } : undefined;
  } catch {
    return undefined;
  }
}

function saveCompiled(file: string, { kinds, code }: Compiled): void {
  try {
    replaceFile(file, Buffer.concat([Buffer.from(`${checksum(file, code)} ${kinds.join(' ')}\n`), code]));
  } catch {
    // The next run is only slower for it.
  }
}

const flagIn = (args: string[], flag: string) =>
  args.includes(flag)
    ? args[args.indexOf(flag) + 1]
    : args.find((arg) => arg.startsWith(`${flag}=`))?.slice(flag.length + 1);

export function startHook(args: string[]): void {
  setFlagsFromString(V8_FLAGS);
  const store = storeDir(flagIn(args, '--store'));
  const bundle = `${__dirname}/hook.cjs`;
  const build = shortKey(process.version, process.arch, bundle, statSync(bundle).ctimeMs);
  const file = hookFile(store, 'compiled', build);
  const compiled = readCompiled(file);
  const source = `(function (module, require, __dirname) {${readFileSync(bundle)}\n})`;
  const script = new Script(source, { filename: bundle, cachedData: compiled?.code });
  const loaded = { exports: {} as typeof Hook };
  script.runInThisContext()(loaded, require, __dirname);

  const kind = loaded.exports.runHook(store, flagIn(args, '--client'));
  const kinds = (!script.cachedDataRejected && compiled?.kinds) || [];
  if (kind && !kinds.includes(kind))
    saveCompiled(file, { kinds: [...kinds, kind], code: script.createCachedData() });
  // A natural end would first collect garbage.
  process.exit(0);
}
