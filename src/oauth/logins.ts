import { hash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import type {
  OAuthClientInformationMixed,
  OAuthDiscoveryState,
  OAuthTokens,
} from '@modelcontextprotocol/client';
import { privateFile, replaceFile } from '../log/store.ts';

/** All that using and refreshing a sign-in takes. */
export interface Login {
  server_name: string;
  tokens: OAuthTokens;
  /** When the tokens were issued, in milliseconds. */
  obtained: number;
  client: OAuthClientInformationMixed;
  discovery: OAuthDiscoveryState;
  resource?: string;
}

const digest = (text: string) => hash('sha256', text).slice(0, 16);

/** Stands for a URL's query, which may hold a key, in a command that is shown. */
export const queryHashOf = (url: URL) => (url.search ? digest(url.search) : undefined);

/** A login belongs to one entry and one URL: change either, and it is not found. */
export const loginFile = (store: string, name: string, url: URL, queryHash = queryHashOf(url)) =>
  privateFile(
    store,
    'logins',
    `${digest(JSON.stringify([name, url.origin + url.pathname, queryHash]))}.json`,
  );

/** A damaged file counts as no login, which signing in again mends. */
export function readLogin(file: string): Login | undefined {
  try {
    const login: Login | undefined = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined;
    return typeof login?.tokens.access_token === 'string' && login.client && login.discovery
      ? login
      : undefined;
  } catch {
    return undefined;
  }
}

export const saveLogin = (file: string, login: Login) => replaceFile(file, JSON.stringify(login));

export const secretsOfLogin = ({ tokens, client }: Login) =>
  [tokens.access_token, tokens.refresh_token, tokens.id_token, client.client_secret].filter(
    (secret) => secret !== undefined,
  );
