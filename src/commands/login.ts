import { rmSync } from 'node:fs';
import { InvalidArgumentError, Option } from 'commander';
import { storeDir } from '../log/store.ts';
import { openBrowser } from '../oauth/browser.ts';
import { findTarget } from '../oauth/find-target.ts';
import { whileLocked } from '../oauth/lock.ts';
import { loginFile, readLogin, saveLogin } from '../oauth/logins.ts';
import { signIn } from '../oauth/sign-in.ts';
import { targetOf } from '../relay/http/target.ts';
import { UserError } from '../user-error.ts';
import { paragraph } from '../views/terminal.ts';
import { collect, defineCommand, STORE_HELP } from './define.ts';

interface Options {
  url?: string;
  queryHash?: string;
  config?: string[];
  scope?: string;
  clientId?: string;
  clientSecretEnv?: string;
  port: number;
  browser: boolean;
  forget?: boolean;
  store?: string;
}

function portNumber(text: string): number {
  if (/^\d+$/.test(text) && Number(text) < 65_536) return Number(text);
  throw new InvalidArgumentError('Give a number from 0 to 65535.');
}

function ownClient({ clientId, clientSecretEnv }: Options) {
  const client_secret = clientSecretEnv && process.env[clientSecretEnv];
  if (clientSecretEnv && !(clientId && client_secret)) {
    throw new UserError('--client-secret-env needs --client-id, and the name of a variable that is set.');
  }
  return clientId ? { client_id: clientId, client_secret } : undefined;
}

async function login(name: string, options: Options): Promise<string> {
  const target = options.url ? targetOf(name, options.url) : findTarget(name, options.config);
  const file = loginFile(storeDir(options.store), name, target.url, options.queryHash);
  if (options.forget) {
    const had = readLogin(file);
    await whileLocked(file, () => rmSync(file, { force: true }));
    return had ? `Forgot the login of ${name}.` : `${name} has no login in this store.`;
  }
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
  .option('--query-hash <hash>', "stands for the URL's query in the command that a wrapper prints")
  .option('--scope <scopes>', 'the permissions to ask for (default: what the server names)')
  .option('--client-id <id>', 'an OAuth client that you registered yourself')
  .option('--client-secret-env <variable>', "the variable that holds that client's secret")
  .option('--port <n>', 'the port of the callback on 127.0.0.1; 0 picks a free one', portNumber, 0)
  .option('--no-browser', 'only print the address to open')
  .option('--forget', 'delete the stored login')
  .option('--store <dir>', STORE_HELP)
  .action(async (name: string, options: Options) => console.log(paragraph(await login(name, options))));
