import { rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { InvalidArgumentError, Option } from 'commander';
import { UserError } from '../../base/errors.ts';
import { storeDir } from '../../base/store-dir.ts';
import { targetOf } from '../../mcp/net/target.ts';
import { whileLocked } from '../../mcp/oauth/lock.ts';
import { LoginFiles, saveLogin } from '../../mcp/oauth/logins.ts';
import { openBrowser } from '../../setup/login/browser.ts';
import { findTarget } from '../../setup/login/find-target.ts';
import { signIn } from '../../setup/login/sign-in.ts';
import { paragraph } from '../../views/terminal.ts';
import { collect, defineCommand, portNumber, STORE_HELP } from '../define.ts';

interface LoginOptions {
  url?: string;
  source?: string;
  queryHash?: string;
  config?: string[];
  scope?: string;
  clientId?: string;
  clientSecretEnv?: string;
  clientMetadataUrl?: string;
  port: number;
  browser: boolean;
  forget?: boolean;
  store?: string;
}

function documentUrl(text: string): string {
  const url = URL.parse(text);
  if (url?.protocol === 'https:' && url.pathname !== '/') return text;
  throw new InvalidArgumentError('Give the https:// address of the document, with its path.');
}

function ownClient({ clientId, clientSecretEnv }: LoginOptions) {
  const client_secret = clientSecretEnv && process.env[clientSecretEnv];
  if (clientSecretEnv && !(clientId && client_secret)) {
    throw new UserError('--client-secret-env needs --client-id, and the name of a variable that is set.');
  }
  return clientId ? { client_id: clientId, client_secret } : undefined;
}

/** The general login goes too, or the entry would quietly go on as another account. */
async function forget(files: LoginFiles): Promise<boolean> {
  const usable = [files.own, files.general].filter((file) => files.read(file));
  for (const file of [...usable, files.own]) await whileLocked(file, () => rmSync(file, { force: true }));
  return usable.length > 0;
}

async function login(name: string, options: LoginOptions): Promise<string> {
  const { url, source, config, queryHash } = options;
  if (source && !url)
    throw new UserError('--source goes with --url. To look for the entry in a file, use --config.');
  const target = url ? targetOf(name, url, {}, source && resolve(source)) : findTarget(name, config);
  const files = new LoginFiles(storeDir(options.store), target, queryHash);
  if (options.forget)
    return (await forget(files)) ? `Forgot the login of ${name}.` : `${name} has no login in this store.`;
  if (target.headers.authorization) {
    throw new UserError(
      `${name} sends its own Authorization header. To sign in instead, remove that header.`,
    );
  }
  const show = (url: URL) => {
    process.stderr.write(`${paragraph(`To sign in to ${name}, open this address:`)}\n\n${url.href}\n\n`);
    if (options.browser) openBrowser(url);
  };
  const signedIn = await signIn(target, { ...options, client: ownClient(options), show });
  if (!signedIn) return `${name} needs no sign-in.`;
  const file = 'unwrapped' in target && target.unwrapped ? files.forUnwrapped : files.own;
  await whileLocked(file, () => saveLogin(file, signedIn));
  return `Signed in to ${name}. If your client shows it as failed, reconnect it there.`;
}

export const command = defineCommand('login', 'sign in to a remote server with OAuth', [
  'login linear',
  'login linear --url https://mcp.linear.app/mcp --no-browser',
  'login linear --forget',
])
  .argument('<name>', "the server's key in the client's config")
  .option('--config <file>', 'look for the entry in this file (repeatable)', collect)
  .addOption(new Option('--url <url>', "the server's URL, in place of a config").conflicts('config'))
  .option('--source <config>', "with --url, the wrapper's own --source")
  .option('--query-hash <hash>', "stands for the URL's query in the command that a wrapper prints")
  .option('--scope <scopes>', 'the permissions to ask for (default: what the server names)')
  .option('--client-id <id>', 'an OAuth client that you registered yourself')
  .option('--client-secret-env <variable>', "the variable that holds that client's secret")
  .addOption(
    new Option('--client-metadata-url <url>', 'a Client ID Metadata Document that you host')
      .argParser(documentUrl)
      .conflicts('clientId'),
  )
  .option('--port <n>', 'the port of the callback on 127.0.0.1; 0 picks a free one', portNumber, 0)
  .option('--no-browser', 'only print the address to open')
  .option('--forget', 'delete the stored login')
  .option('--store <dir>', STORE_HELP)
  .action(async (name: string, options: LoginOptions) => console.log(paragraph(await login(name, options))));
