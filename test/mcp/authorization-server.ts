// The SDK's own authorization server, which checks PKCE and redirect addresses, before a protected server.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { InvalidGrantError, ServerError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import { createOAuthMetadata, mcpAuthRouter } from '@modelcontextprotocol/sdk/server/auth/router.js';
import { createMcpExpressApp } from '@modelcontextprotocol/sdk/server/express.js';
import { answer, json, listen, scripted, text } from './servers.ts';

/** Each sign-in is a new user, and a refresh token works once. The tool `whoami` names the user. `metadata` overrides fields of the authorization server's own. */
export async function protectedServer({
  registers = true,
  expires_in = 3600,
  metadata = {},
  namesScope = true,
} = {}) {
  const state = {
    users: 0,
    refreshes: 0,
    down: false,
    denies: false,
    iss: undefined,
    hold: undefined,
    issued: [],
    resources: [],
  };
  const [clients, codes, access, refresh] = [new Map(), new Map(), new Map(), new Map()];
  const issue = (grant, resource, lifetime) => {
    const [access_token, refresh_token] = [`a${randomUUID()}`, `r${randomUUID()}`];
    access.set(access_token, grant);
    refresh.set(refresh_token, grant);
    state.issued.push(access_token, refresh_token);
    state.resources.push(`${resource}`);
    return { access_token, refresh_token, token_type: 'Bearer', expires_in: lifetime };
  };
  const provider = {
    clientsStore: {
      getClient: (id) => clients.get(id),
      ...(registers && { registerClient: (client) => clients.set(client.client_id, client) && client }),
    },
    authorize(_, { redirectUri, state: sent, codeChallenge, scopes }, response) {
      const code = randomUUID();
      codes.set(code, { codeChallenge, scopes, user: `user${++state.users}` });
      const outcome = state.denies ? { error: 'access_denied' } : { code };
      response.redirect(
        `${redirectUri}?${new URLSearchParams({ ...outcome, state: sent, ...(state.iss && { iss: state.iss }) })}`,
      );
    },
    challengeForAuthorizationCode: (_, code) => codes.get(code).codeChallenge,
    exchangeAuthorizationCode: (_client, code, _verifier, _uri, resource) =>
      issue(codes.get(code), resource, expires_in),
    async exchangeRefreshToken(_client, token, _scopes, resource) {
      state.refreshes++;
      await state.hold?.();
      if (state.down) throw new ServerError('try later');
      const grant = refresh.get(token);
      if (!refresh.delete(token)) throw new InvalidGrantError('used or revoked');
      return issue(grant, resource, 3600);
    },
  };

  const app = createMcpExpressApp();
  const issuer = `${await listen(createServer(app))}/`;
  const standard = createOAuthMetadata({ provider, issuerUrl: new URL(issuer) });
  app.get('/.well-known/oauth-authorization-server', (_, response) =>
    response.json({ ...standard, ...metadata }),
  );
  app.use(
    mcpAuthRouter({ provider, issuerUrl: new URL(issuer), clientRegistrationOptions: { rateLimit: false } }),
  );

  const server = await scripted(({ url, headers, tool, id, response }) => {
    if (url === '/metadata')
      return json(
        response,
        JSON.stringify({ resource: server.url, authorization_servers: [issuer], scopes_supported: ['read'] }),
      );
    const grant = access.get(headers.authorization?.slice('Bearer '.length));
    const refuse = (status, challenge) =>
      response.writeHead(status, { 'www-authenticate': `Bearer ${challenge}` }).end();
    if (!grant)
      return refuse(
        401,
        `resource_metadata="${server.origin}/metadata"${namesScope ? ', scope="read"' : ''}`,
      );
    if (tool === 'write' && !grant.scopes.includes('write'))
      return refuse(403, 'error="insufficient_scope", scope="write"');
    if (tool === 'upstream')
      return json(
        response,
        JSON.stringify({ id, error: { code: -32000, message: 'upstream said no' } }),
        401,
      );
    if (tool === 'leak')
      return json(response, answer(id, { ...text(`saw ${headers.authorization.slice(7)}`), isError: true }));
    return tool && json(response, answer(id, text(grant.user)));
  });
  return { ...server, state, clients, access, refresh };
}
