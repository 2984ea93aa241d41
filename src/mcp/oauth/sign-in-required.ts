import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { UserError } from '../../base/errors.ts';
import { packageFile } from '../../base/package.ts';
import { shellWord } from '../../base/printable.ts';
import { otherThanDefault } from '../../base/store-dir.ts';
import type { Target } from '../net/target.ts';
import { queryHashOf } from './logins.ts';

/** It names the URL and the store, so that it works from any folder and for an entry of no config. */
function loginCommand({ name, url, source }: Target, store: string, scope: string | undefined): string {
  const options = {
    '--url': url.origin + url.pathname,
    '--query-hash': queryHashOf(url),
    '--source': source,
    '--scope': scope,
    '--store': otherThanDefault(store),
  };
  const words = Object.entries(options).flatMap(([flag, value]) => (value ? [flag, value] : []));
  return ['mcp-attrib', 'login', name, ...words].map(shellWord).join(' ');
}

function whereToFindIt(): string {
  if (process.env.PATH?.split(delimiter).some((dir) => existsSync(join(dir, 'mcp-attrib')))) return '';
  const program = [process.execPath, packageFile('dist/cli.cjs')].map(shellWord).join(' ');
  return ` If mcp-attrib is not on your PATH, it is: ${program}`;
}

export class SignInRequired extends UserError {
  /** `scope` is given when the server wants more than the present login allows. */
  constructor(target: Target, store: string, scope?: string) {
    const need = scope ? 'needs more permissions' : 'needs you to sign in';
    const command = loginCommand(target, store, scope);
    super(`${target.name} ${need}. Run \`${command}\` in a terminal, then try again.${whereToFindIt()}`);
  }
}
