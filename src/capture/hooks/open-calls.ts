// Each run of a hook is a process of its own, so a call that has started waits for its end in a small file.
import { unlinkSync } from 'node:fs';
import { basename } from 'node:path';
import { replaceFile, tryReadJson } from '../../base/files.ts';
import type { CallStart } from '../../model/line.ts';
import { hookFile, listHookFiles } from '../../store/hooks.ts';
import type { GuardFields } from '../guard/call.ts';
import type { Resolved } from '../transcripts/names.ts';

export interface OpenCall {
  /** What the call's next line must repeat, and its next event does not tell. */
  fields: Pick<CallStart, 'id' | 'ts' | 'client_call_id' | 'waited_ms'> & GuardFields;
  /** The tool's name as the client gives it. */
  spelling?: string;
  to: Resolved;
}

/** All events of a call have the same `key`. Without an id from the client, so have those of calls with equal arguments. */
export function saveOpenCall(store: string, key: string, call: OpenCall): void {
  const name = [key, Date.parse(call.fields.ts), call.fields.id, 'json'].join('.');
  replaceFile(hookFile(store, 'open', name), JSON.stringify(call));
}

/** Of several hooks that run at once, only one can remove a file. */
function tryRemove(file: string): boolean {
  try {
    unlinkSync(file);
    return true;
  } catch {
    return false;
  }
}

/** Takes the newest that `fits`, since an older one may have been declined, and then never ends. */
export function takeOpenCall(
  store: string,
  key: string,
  fits: (call: OpenCall) => boolean,
): OpenCall | undefined {
  const files = listHookFiles(store, 'open').filter((file) => basename(file).startsWith(`${key}.`));
  for (const file of files.sort().reverse()) {
    const call = tryReadJson(file) as Partial<OpenCall> | undefined;
    if (call?.fields && call.to && fits(call as OpenCall) && tryRemove(file)) return call as OpenCall;
  }
  return undefined;
}
