import { UserError } from '../../base/errors.ts';
import { shellWord } from '../../base/printable.ts';
import { loadConfigs } from '../../configs/configured.ts';
import { referenceIn } from '../../configs/variables.ts';
import { type Target, targetOf } from '../../mcp/net/target.ts';

/** The remote server of this name in `files`, or else in the user's configs. */
export function findTarget(name: string, files?: string[]): Target & { unwrapped: boolean } {
  const { servers, faults } = loadConfigs({ files });
  if (files && faults[0]) throw new UserError(faults[0]);
  const remote = servers.filter(({ url }) => url !== undefined);
  const named = remote.filter((server) => server.name === name);
  const [first] = named;
  if (!first?.url) {
    const known = [...new Set(remote.map((server) => shellWord(server.name)))].join(', ');
    throw new UserError(
      servers.some((server) => server.name === name)
        ? `${name} is a local server. Only a server with a URL has a login.`
        : `no config has a remote server named ${name}. Give --config or --url.${known && `\nRemote servers: ${known}`}`,
    );
  }
  const sources = [...new Set(named.map(({ source }) => `\n  ${source}`))].join('');
  if (named.some(({ url }) => url !== first.url))
    throw new UserError(`${name} has more than one URL. Choose with --config or --url:${sources}`);
  if (named.some(({ loginSource }) => loginSource !== first.loginSource))
    throw new UserError(
      `${name} is in several configs, and each has its own login. Choose with --config:${sources}`,
    );
  if (referenceIn(first.url)) {
    throw new UserError(
      `the URL of ${name} in ${first.source} holds a variable that is not set. Set it, or give --url.`,
    );
  }
  return { ...targetOf(name, first.url, first.headers, first.loginSource), unwrapped: !first.wrapped };
}
