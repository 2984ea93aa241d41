import { UserError } from '../../base/errors.ts';
import { knownSecrets, searchable } from '../../model/privacy/known-secrets.ts';
import { isSecretName } from '../../model/privacy/secret-names.ts';
import type { WrapOptions } from '../../model/wrap-options.ts';

export type Headers = Record<string, string>;

/** A remote server, and what every request to it carries. */
export interface Target {
  name: string;
  /** The config file that holds its entry. */
  source?: string;
  /** Without a user name or password, which have become a header. */
  url: URL;
  /** By lower-case name. */
  headers: Headers;
  /** What must be masked. Tokens are added as they are read. */
  secrets: string[];
}

export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t\x20-\x7e\x80-\xff]*$/;
// Masking a setting such as `repos` or `acme` wherever it occurs would shred tool names and arguments.
const SETTING = /^(?:accept.*|content-type|user-agent|x-mcp-(?:tools|toolsets)|.*-version)$/;
const SHORTEST_CREDENTIAL = 8;
const WORDS = /^[a-z_,-]{0,15}$/;
const KEY_IN_PATH = /^(?=.*\d)(?=.*[a-z]).{20,}$/i;

/** No error repeats what it was given, which may be a value by mistake. */
export function headersFromEnv({ headerEnv, bearerEnv }: WrapOptions): Headers {
  const read = (header: string, variable: string) => {
    const value = process.env[variable];
    if (value !== undefined) return value;
    const shown = /^[A-Z_][A-Z\d_]*$/.test(variable) ? ` ${variable}` : '';
    throw new UserError(
      `the variable${shown} for the header ${header} is not set. Set it in the entry's "env", or where the client is started.`,
    );
  };
  const pairs = headerEnv.map((pair) => {
    const [, header = '', variable = ''] = /^([^=]+)=(\w+)$/.exec(pair) ?? [];
    if (HEADER_NAME.test(header)) return [header, read(header, variable)];
    throw new UserError('--header-env takes HEADER=VARIABLE, such as Authorization=GITHUB_AUTH.');
  });
  if (bearerEnv) pairs.push(['authorization', `Bearer ${read('Authorization', bearerEnv)}`]);
  return Object.fromEntries(pairs);
}

function secretsOf(url: URL, headers: Headers): string[] {
  const isLong = (value: string) => value.length >= SHORTEST_CREDENTIAL;
  const cookies = (headers.cookie ?? '').split(';').map((cookie) => cookie.replace(/^[^=]*=/, ''));
  const values = Object.entries(headers)
    .filter(([name, value]) => isSecretName(name.toUpperCase()) || (isLong(value) && !SETTING.test(name)))
    .map(([, value]) => value);
  const inPath = url.pathname.split('/').filter((part) => KEY_IN_PATH.test(part));
  const inQuery = [
    url.search,
    ...[...url.searchParams.values()].filter((value) => isLong(value) && !WORDS.test(value)),
  ];
  return [
    ...knownSecrets(process.env, [url.href]),
    ...searchable([...values, ...cookies.filter(isLong), ...inPath, ...inQuery, url.password]),
  ];
}

export function targetOf(name: string, address: string, given: Headers = {}, source?: string): Target {
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new UserError(`the URL of ${name} is not valid. It must start with https:// or http://.`);
  }
  const headers: Headers = {};
  if (url.username || url.password) {
    const pair = unescape(`${url.username}:${url.password}`);
    headers.authorization = `Basic ${Buffer.from(pair, 'latin1').toString('base64')}`;
  }
  for (const [header, raw] of Object.entries(given)) {
    const value = raw.trim();
    if (!HEADER_NAME.test(header) || !HEADER_VALUE.test(value)) {
      throw new UserError(
        `the header ${header} of ${name} holds a line break or another character that HTTP cannot carry. Remove it.`,
      );
    }
    headers[header.toLowerCase()] = value;
  }
  const secrets = secretsOf(url, headers);
  return {
    name,
    source,
    url: Object.assign(url, { username: '', password: '', hash: '' }),
    headers,
    secrets,
  };
}
