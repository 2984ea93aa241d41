import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import type {
  OAuthClientInformationMixed,
  OAuthDiscoveryState,
  OAuthTokens,
} from '@modelcontextprotocol/client';
import { replaceFile, tryReadJson } from '../../base/files.ts';
import { privateFile } from '../../store/paths.ts';
import type { Target } from '../net/target.ts';

/** All that using and refreshing a sign-in takes. */
export interface Login {
  server_name: string;
  /** The config that it was made for, if that was known. */
  source?: string;
  tokens: OAuthTokens;
  /** The scopes that were asked for. The tokens may name fewer, or none. */
  scope?: string;
  /** When the tokens were issued, in milliseconds. */
  obtained: number;
  client: OAuthClientInformationMixed;
  discovery: OAuthDiscoveryState;
  resource?: string;
}

const digest = (text: string) => hash('sha256', text).slice(0, 16);

/** Stands for a URL's query, which may hold a key, in a command that is shown. */
export const queryHashOf = (url: URL) => (url.search ? digest(url.search) : undefined);

/** A damaged file counts as no login, which signing in again mends. */
function readLogin(file: string): Login | undefined {
  const login = tryReadJson(file) as Partial<Login> | undefined;
  const isWhole = typeof login?.tokens?.access_token === 'string' && login.client && login.discovery;
  return isWhole ? (login as Login) : undefined;
}

/**
 * Where an entry's login is. One name and URL in two configs may be two accounts, so each config has its `own`
 * file. The `general` one is for a wrapper that is not told its config.
 */
export class LoginFiles {
  readonly own: string;
  readonly general: string;
  private readonly source?: string;

  constructor(store: string, { name, url, source }: Target, queryHash = queryHashOf(url)) {
    const fileOf = (...more: string[]) =>
      privateFile(
        store,
        'logins',
        `${digest(JSON.stringify([name, url.origin + url.pathname, queryHash, ...more]))}.json`,
      );
    this.source = source;
    this.general = fileOf();
    this.own = source ? fileOf(source) : this.general;
  }

  get inUse(): string {
    return this.source && existsSync(this.own) ? this.own : this.general;
  }

  /**
   * Where to save the login of an entry that is not wrapped yet. If it is later wrapped by hand, its wrapper has no
   * `--source` and looks only in the general file. So that file is used, unless another config's login is in it.
   */
  get forUnwrapped(): string {
    const holder = readLogin(this.general);
    return holder && holder.source !== this.source ? this.own : this.inUse;
  }

  /** Never one that was made for another config. */
  read(file = this.inUse): Login | undefined {
    const login = readLogin(file);
    return this.source && login?.source && login.source !== this.source ? undefined : login;
  }
}

export const saveLogin = (file: string, login: Login) => replaceFile(file, JSON.stringify(login));

export const secretsOfLogin = ({ tokens, client }: Login) =>
  [tokens.access_token, tokens.refresh_token, tokens.id_token, client.client_secret].filter(
    (secret) => secret !== undefined,
  );
