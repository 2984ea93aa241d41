import { shortKey } from '../../base/short-key.ts';
import { maskText } from '../../model/privacy/mask.ts';
import type { ArgsMode } from '../../store/settings.ts';
import type { SetupServer } from '../transcripts/setup.ts';
import type { SecretPlace } from './secrets.ts';

/** One client in one project. */
export interface Scope {
  store: string;
  client: string;
  project: string;
}

/** What a hook needs to know of a server. It is stored, so it holds no secret. */
export interface HookedServer extends Omit<SetupServer, 'tools'> {
  /** The name that its wrapper logs, if it has one. */
  wrappedAs?: string;
  /** Its wrapper's `--args`. */
  args?: ArgsMode;
  /** The `launchKey` of its URL or command. */
  launch?: string;
  /** Absent where they can only be had by reading the configs. */
  secrets?: SecretPlace[];
}

/** Tells servers apart by their URL or command, for a client that gives nothing else. */
export const launchKey = (words: string[]) => shortKey(maskText(words.join(' ')));
