// Puts a failure to reach a remote server into words, with its likely fix.

import { errorCode, errorMessage } from '../../base/errors.ts';
import { searchable } from '../../model/privacy/known-secrets.ts';
import { maskText } from '../../model/privacy/mask.ts';
import { HttpError } from '../net/refusal.ts';
import { DROPPED, hasProxy, TIMED_OUT } from '../net/request.ts';
import type { Target } from '../net/target.ts';
import { SignInRequired } from '../oauth/sign-in-required.ts';

const CAUSES: [code: RegExp, cause: string][] = [
  [/^ECONNREFUSED$/, 'it refused the connection. Check the URL, and that the server runs'],
  [/^(?:ENOTFOUND|EAI_AGAIN)$/, 'its name was not found. Check the URL and the network'],
  [/^(?:ECONNRESET|EPIPE|UND_ERR_SOCKET)$/, DROPPED],
  [/CONNECT_TIMEOUT$/, 'connecting timed out'],
  [/TIMED?OUT$|^ABORT_ERR$/, TIMED_OUT],
  [/SELF_SIGNED|^UNABLE_TO_/, 'its certificate is not trusted. Name your CA file in NODE_EXTRA_CA_CERTS'],
];

const causeOf = (error: unknown) =>
  CAUSES.find(([code]) => code.test(errorCode(error) ?? ''))?.[1] ?? errorMessage(error);

function hint({ headers }: Target, error: unknown): string {
  if (!(error instanceof HttpError))
    return hasProxy && errorCode(error) ? ' The environment names a proxy.' : '';
  return error.status === 401 && headers.authorization ? ' Check the value of its Authorization header.' : '';
}

/** What went wrong with a server, fit to be shown and stored. Of the URL it names only the host. */
export function describeFailure(target: Target, error: unknown): string {
  if (error instanceof SignInRequired) return error.message;
  const { name, url, headers, secrets } = target;
  const cause = maskText(causeOf(error), [...secrets, ...searchable(Object.values(headers))]);
  return `${name} (${url.host}) failed: ${cause.replace(/\.$/, '')}.${hint(target, error)}`;
}
