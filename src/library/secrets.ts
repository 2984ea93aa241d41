import { asArray, asObject } from '../record/json.ts';
import { knownSecrets } from '../record/known-secrets.ts';
import { targetOf } from '../relay/http/target.ts';

/** The process's secrets, and those that an SDK transport was given, which both major versions keep alike. */
export function secretsOfTransport(transport: object): string[] {
  const { _serverParams, _url, _requestInit } = transport as Record<string, unknown>;
  const { env, args } = asObject(_serverParams);
  const given = Object.fromEntries(
    Object.entries(asObject(env)).map(([name, value]) => [name, `${value ?? ''}`]),
  );
  const secrets = [...knownSecrets(process.env, asArray(args).map(String)), ...knownSecrets(given, [])];
  if (!(_url instanceof URL)) return secrets;
  const headers = Object.fromEntries(new Headers((_requestInit as RequestInit | undefined)?.headers));
  return [...secrets, ...targetOf('the transport', _url.href, headers).secrets];
}
