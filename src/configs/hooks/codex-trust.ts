// Codex runs a hook only once the user has trusted it. It then notes the hook's place and a hash of it in its config.
import { hash } from 'node:crypto';
import { dirname, join } from 'node:path';
import { realPath } from '../../base/files.ts';
import { asObject } from '../../base/json.ts';
import { wordsOf } from '../../base/words.ts';
import { readObject } from '../document.ts';
import type { HookHandler } from './settings.ts';

const DEFAULT_TIMEOUT = 600;

const snakeCase = (event: string) => wordsOf(event).join('_');

/** Undefined for a handler to which the user has added settings, since their part in the hash is not known. */
function trustHash({ event, matcher, handler }: HookHandler): string | undefined {
  const { type, command, timeout = DEFAULT_TIMEOUT, ...others } = handler;
  if (Object.keys(others).length > 0) return undefined;
  const identity = {
    event_name: snakeCase(event),
    hooks: [{ async: false, command, timeout, type }],
    matcher,
  };
  return `sha256:${hash('sha256', JSON.stringify(identity))}`;
}

export function readIsTrusted(hooksFile: string, handlers: HookHandler[]): boolean {
  const folder = dirname(hooksFile);
  const state = asObject(asObject(readObject(join(folder, 'config.toml')).hooks).state);
  return handlers.every((handler) =>
    [hooksFile, join(realPath(folder), 'hooks.json')].some((file) => {
      const key = [file, snakeCase(handler.event), ...handler.position].join(':');
      const { trusted_hash: trusted, enabled } = asObject(state[key]);
      return trusted && trusted === (trustHash(handler) ?? trusted) && enabled !== false;
    }),
  );
}
