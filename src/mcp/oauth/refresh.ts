// The only part of a wrapper that needs the SDK, so it is imported on demand.

import { OAuthError, type OAuthTokens, refreshAuthorization } from '@modelcontextprotocol/client';
import { errorMessage } from '../../base/errors.ts';
import type { Target } from '../net/target.ts';
import { fetchFor } from './fetch.ts';
import type { Login } from './logins.ts';

const FOR_GOOD = [
  'invalid_grant',
  'invalid_client',
  'unauthorized_client',
  'unsupported_grant_type',
  'invalid_token',
];

/** Undefined if the login is over. A passing fault rejects instead, and must not cost the user a sign-in. */
export async function refreshTokens(target: Target, login: Login): Promise<OAuthTokens | undefined> {
  const { discovery, client, tokens, resource } = login;
  try {
    const fresh = await refreshAuthorization(discovery.authorizationServerUrl, {
      metadata: discovery.authorizationServerMetadata,
      clientInformation: client,
      refreshToken: tokens.refresh_token as string,
      resource,
      fetchFn: fetchFor(target),
    });
    return { scope: tokens.scope, ...fresh };
  } catch (error) {
    if (error instanceof OAuthError && FOR_GOOD.includes(error.code)) return undefined;
    throw new Error(`its login could not be refreshed (${errorMessage(error)}). Try again, or sign in anew`);
  }
}
