import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { auth, extractWWWAuthenticateParams, type OAuthClientProvider } from '@modelcontextprotocol/client';
import { Endpoint } from '../relay/http/endpoint.ts';
import { describeFailure } from '../relay/http/failure.ts';
import { advertisesSignIn, visit } from '../relay/http/list-remote.ts';
import { isDenial } from '../relay/http/refusal.ts';
import type { Target } from '../relay/http/target.ts';
import { greet } from '../relay/questions.ts';
import { messageOf, UserError } from '../user-error.ts';
import { type Callback, listenForCallback } from './callback.ts';
import { fetchFor } from './fetch.ts';
import type { Login } from './logins.ts';

const HANDSHAKE_MS = 30_000;
const PATIENCE_MINUTES = 10;

export interface SignInOptions {
  port: number;
  scope?: string;
  /** A client that the user registered, for a server that registers none by itself. */
  client?: Login['client'];
  show(authorization: URL): void;
}

/** What the server says about signing in, or undefined if it has no sign-in. */
async function challengeOf(target: Target) {
  try {
    await visit(new Endpoint(target), HANDSHAKE_MS, async (channel) => {
      const { params } = await greet(channel);
      await channel.request('tools/list', params).catch((error) => isDenial(error) && Promise.reject(error));
    });
    return (await advertisesSignIn(target)) ? {} : undefined;
  } catch (error) {
    if (!isDenial(error)) throw error;
    const headers = { 'www-authenticate': error.challenge ?? '' };
    return extractWWWAuthenticateParams(new Response(null, { headers }));
  }
}

/** Keeps all that the SDK learns in `draft`, so that a sign-in that fails leaves the stored login alone. */
function providerFor(draft: Partial<Login>, redirectUrl: string, state: string, { show }: SignInOptions) {
  let verifier = '';
  const keep = (part: Partial<Login>) => void Object.assign(draft, part);
  return {
    redirectUrl,
    clientMetadata: {
      client_name: 'mcp-attrib',
      redirect_uris: [redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    },
    state: () => state,
    clientInformation: () => draft.client,
    saveClientInformation: (client) => keep({ client }),
    discoveryState: () => draft.discovery,
    saveDiscoveryState: (discovery) => keep({ discovery }),
    saveResourceUrl: (resource) => keep({ resource }),
    tokens: () => undefined,
    saveTokens: (tokens) => keep({ tokens, obtained: Date.now() }),
    codeVerifier: () => verifier,
    saveCodeVerifier(code) {
      verifier = code;
    },
    redirectToAuthorization(url) {
      // The server chooses this address, and a browser would open a file or an application as readily.
      if (!/^https?:$/.test(url.protocol)) throw new Error('its sign-in address is not a web page');
      show(url);
    },
  } satisfies OAuthClientProvider;
}

async function codeFrom({ answer }: Callback): Promise<{ authorizationCode: string; iss?: string }> {
  const query = await Promise.race([answer, sleep(PATIENCE_MINUTES * 60_000, undefined, { ref: false })]);
  if (!query) throw new UserError(`nobody signed in within ${PATIENCE_MINUTES} minutes. Run this again.`);
  const authorizationCode = query.get('code');
  if (authorizationCode) return { authorizationCode, iss: query.get('iss') ?? undefined };
  const reason = [query.get('error'), query.get('error_description')].filter(Boolean).join(': ');
  throw new Error(`the sign-in was refused (${reason || 'no reason given'}). Run this again`);
}

async function authorize(target: Target, options: SignInOptions): Promise<Login | undefined> {
  const challenge = await challengeOf(target);
  if (!challenge) return undefined;
  const state = randomBytes(16).toString('hex');
  const callback = await listenForCallback(options.port, state);
  const draft: Partial<Login> = { server_name: target.name, source: target.source, client: options.client };
  const provider = providerFor(draft, callback.url, state, options);
  const flow = {
    // The query may hold a key, which is none of the authorization server's business.
    serverUrl: target.url.origin + target.url.pathname,
    resourceMetadataUrl: challenge.resourceMetadataUrl,
    scope: options.scope ?? challenge.scope,
    fetchFn: fetchFor(target),
  };
  try {
    await auth(provider, flow).catch((error) => {
      if (draft.client || !draft.discovery) throw error;
      throw new Error(
        draft.discovery.authorizationServerMetadata
          ? `it would not register a client (${messageOf(error)}). Register one yourself, and give --client-id and --port`
          : 'it wants credentials but offers no OAuth sign-in. Give the entry its key with --header-env',
      );
    });
    await auth(provider, { ...flow, ...(await codeFrom(callback)) });
  } finally {
    callback.close();
  }
  const login = draft as Login;
  return { ...login, tokens: { scope: flow.scope, ...login.tokens } };
}

/** The authorization code flow with PKCE. Undefined if the server has no sign-in. */
export const signIn = (target: Target, options: SignInOptions) =>
  authorize(target, options).catch((error) => {
    throw error instanceof UserError ? error : new UserError(describeFailure(target, error));
  });
