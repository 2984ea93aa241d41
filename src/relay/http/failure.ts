import { SignInRequired } from '../../oauth/sign-in-required.ts';
import { searchable } from '../../record/known-secrets.ts';
import { maskText } from '../../record/mask.ts';
import { codeOf, messageOf } from '../../user-error.ts';
import { DROPPED, Refusal } from './refusal.ts';
import { hasProxy, TIMED_OUT } from './request.ts';
import type { Target } from './target.ts';

const CAUSES: [code: RegExp, cause: string][] = [
  [/^ECONNREFUSED$/, 'it refused the connection. Check the URL, and that the server runs'],
  [/^(?:ENOTFOUND|EAI_AGAIN)$/, 'its name was not found. Check the URL and the network'],
  [/^(?:ECONNRESET|EPIPE|UND_ERR_SOCKET)$/, DROPPED],
  [/TIME(?:D)?OUT$/, TIMED_OUT],
  [/SELF_SIGNED|^UNABLE_TO_/, 'its certificate is not trusted. Name your CA file in NODE_EXTRA_CA_CERTS'],
];

const causeOf = (error: unknown) =>
  CAUSES.find(([code]) => code.test(codeOf(error) ?? ''))?.[1] ?? messageOf(error);

function hint({ headers }: Target, error: unknown): string {
  if (!(error instanceof Refusal)) return hasProxy && codeOf(error) ? ' The environment names a proxy.' : '';
  return error.status === 401 && headers.authorization ? ' Check the value of its Authorization header.' : '';
}

/** What went wrong with a server, fit to be shown and stored. Of the URL it names only the host. */
export function describeFailure(target: Target, error: unknown): string {
  if (error instanceof SignInRequired) return error.message;
  const { name, url, headers, secrets } = target;
  const cause = maskText(causeOf(error), [...secrets, ...searchable(Object.values(headers))]);
  return `${name} (${url.host}) failed: ${cause.replace(/\.$/, '')}.${hint(target, error)}`;
}

/** For the model, which would otherwise repeat a write that may have been made. */
export const mayHaveArrived = (error: unknown) =>
  error instanceof Refusal
    ? error.status >= 500
    : [DROPPED, TIMED_OUT].some((end) => causeOf(error).includes(end));
