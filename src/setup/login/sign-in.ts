// The OAuth sign-in behind `login`. The SDK runs the flow; this adds the checks that it leaves to its caller.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  auth,
  extractWWWAuthenticateParams,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  validateAuthorizationResponseIssuer,
} from '@modelcontextprotocol/client';
import { errorMessage, UserError } from '../../base/errors.ts';
import { greet } from '../../mcp/handshake.ts';
import { Endpoint } from '../../mcp/http/endpoint.ts';
import { describeFailure } from '../../mcp/http/failure.ts';
import { advertisesSignIn, withConnection } from '../../mcp/http/list-remote.ts';
import { isDenial } from '../../mcp/net/refusal.ts';
import type { Target } from '../../mcp/net/target.ts';
import { fetchFor } from '../../mcp/oauth/fetch.ts';
import type { Login } from '../../mcp/oauth/logins.ts';
import { type Callback, listenForCallback } from './browser.ts';

const HANDSHAKE_MS = 30_000;
const PATIENCE_MINUTES = 10;

export interface SignInOptions {
  port: number;
  scope?: string;
  /** A client that the user registered, for a server that registers none by itself. */
  client?: Login['client'];
  /** Where the user hosts a Client ID Metadata Document, for a server that takes one in place of a registration. */
  clientMetadataUrl?: string;
  show(authorization: URL): void;
}

/** What the server says about signing in, or undefined if it has no sign-in. */
async function fetchChallenge(target: Target) {
  try {
    await withConnection(new Endpoint(target), HANDSHAKE_MS, async (channel) => {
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

/** A server without any metadata predates this field, and the 2025-03-26 revision requires PKCE of it. */
function requirePkce({ authorizationServerMetadata: metadata }: OAuthDiscoveryState): void {
  if (!metadata || metadata.code_challenge_methods_supported?.includes('S256')) return;
  throw new Error(
    'its authorization server does not list S256 in code_challenge_methods_supported, so a stolen sign-in code might work for anyone. Ask its operator to add that, or give the entry a token with --bearer-env',
  );
}

/** Why there is no client id, and how the user can supply one. */
function registrationError(
  { authorizationServerMetadata: metadata }: OAuthDiscoveryState,
  cause: unknown,
): Error {
  if (!metadata)
    return new Error(
      'it wants credentials but offers no OAuth sign-in. Give the entry its key with --header-env',
    );
  const alternative = metadata.client_id_metadata_document_supported
    ? '. Or host a Client ID Metadata Document, and give --client-metadata-url'
    : '';
  return new Error(
    `it would not register a client (${errorMessage(cause)}). Register one yourself, and give --client-id and --port${alternative}`,
  );
}

/** Keeps all that the SDK learns in `draft`, so that a sign-in that fails leaves the stored login alone. */
function providerFor(
  draft: Partial<Login>,
  redirectUrl: string,
  state: string,
  { show, clientMetadataUrl }: SignInOptions,
) {
  let verifier = '';
  const keep = (part: Partial<Login>) => void Object.assign(draft, part);
  return {
    redirectUrl,
    clientMetadataUrl,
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
    saveDiscoveryState(discovery) {
      requirePkce(discovery);
      keep({ discovery });
    },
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
      keep({ scope: url.searchParams.get('scope') ?? undefined });
      show(url);
    },
  } satisfies OAuthClientProvider;
}

async function waitForCode(
  { answer }: Callback,
  discovery?: OAuthDiscoveryState,
): Promise<{ authorizationCode: string; iss?: string }> {
  const query = await Promise.race([answer, sleep(PATIENCE_MINUTES * 60_000, undefined, { ref: false })]);
  if (!query) throw new UserError(`nobody signed in within ${PATIENCE_MINUTES} minutes. Run this again.`);
  const iss = query.get('iss') ?? undefined;
  const metadata = discovery?.authorizationServerMetadata;
  // RFC 9207: an answer from another issuer is not to be believed, and that includes the text of its error.
  validateAuthorizationResponseIssuer({
    iss,
    expectedIssuer: metadata?.issuer,
    issParameterSupported: metadata?.authorization_response_iss_parameter_supported === true,
  });
  const authorizationCode = query.get('code');
  if (authorizationCode) return { authorizationCode, iss };
  const reason = [query.get('error'), query.get('error_description')].filter(Boolean).join(': ');
  throw new Error(`the sign-in was refused (${reason || 'no reason given'}). Run this again`);
}

async function authorize(target: Target, options: SignInOptions): Promise<Login | undefined> {
  const challenge = await fetchChallenge(target);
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
      // The SDK accepts the server's resource before it registers, so a mismatch there keeps its own message.
      const { client, discovery, resource } = draft;
      const failedToRegister = !client && discovery && (resource || !discovery.resourceMetadata);
      throw failedToRegister ? registrationError(discovery, error) : error;
    });
    await auth(provider, { ...flow, ...(await waitForCode(callback, draft.discovery)) });
  } finally {
    callback.close();
  }
  return draft as Login;
}

/** The authorization code flow with PKCE. Undefined if the server has no sign-in. */
export const signIn = (target: Target, options: SignInOptions) =>
  authorize(target, options).catch((error) => {
    throw error instanceof UserError ? error : new UserError(describeFailure(target, error));
  });
