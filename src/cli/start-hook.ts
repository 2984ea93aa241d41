// Starts `mcp-attrib hook`, which runs twice for every call and so has to start fast. Most of a short run goes to
// compiling, so V8's compiled code is kept in the store. Node has this built in only from version 22.
import { hash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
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

/** V8 runs damaged code without a check, so the file's first line has a hash of the rest. */
function readCompiled(file: string): Compiled | undefined {
  try {
    const content = readFileSync(file);
    const end = content.indexOf('\n');
    const [check, ...kinds] = content.toString('utf8', 0, end).split(' ');
    const code = content.subarray(end + 1);
    return hash('sha1', code) === check ? { kinds, code } : undefined;
  } catch {
    return undefined;
  }
}

function saveCompiled(file: string, { kinds, code }: Compiled): void {
  try {
    replaceFile(file, Buffer.concat([Buffer.from(`${hash('sha1', code)} ${kinds.join(' ')}\n`), code]));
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
  const file = hookFile(store, 'compiled', shortKey(process.version, bundle, statSync(bundle).ctimeMs));
  const compiled = readCompiled(file);
  const source = `(function (module, require, __dirname) {${readFileSync(bundle, 'utf8')}\n})`;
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
