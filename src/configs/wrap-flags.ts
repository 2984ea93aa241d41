// The flags of `wrap`, and the variables that belong to the wrapper and not to its server.
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { UserError } from '../base/errors.ts';
import { storeDir } from '../base/store-dir.ts';
import { prefixFault, sanitisePrefix, type WrapOptions } from '../model/wrap-options.ts';

/** The wrapper reads these itself, to start without a library. `wrap --help` prints the same list. */
export const WRAP_FLAGS: [usage: string, help: string][] = [
  ['--name <name>', "the server's key in the client's config (required)"],
  ['--prefix <prefix>', 'put this before every tool name'],
  [
    '--on-collision <warn|block>',
    'block also stops calls to colliding names and calls that break a rule (default: warn)',
  ],
  ['--args <summary|keys>', "keys logs no argument values for this server (default: the store's setting)"],
  ['--sqlite', 'keep attrib.db up to date in the background'],
  ['--client <id>', 'the client whose naming applies (default: from the handshake)'],
  ['--source <config>', 'the config file that holds this entry'],
  ['--group <name>', 'servers of one group are peers (default: servers of one parent process)'],
  ['--hide <tool>', 'a tool that the client filters out, so that it has no rivals (repeatable)'],
  ['--only <tool>', 'the client filters out all but these (repeatable)'],
  ['--url <url>', 'a remote server, in place of a command'],
  ['--url-env <variable>', 'as --url, for a URL that holds a key: read it from this variable'],
  ['--header-env <HEADER=VARIABLE>', 'send a header whose value is in the environment (repeatable)'],
  ['--bearer-env <variable>', 'send the token in this variable as "Authorization: Bearer"'],
  ['--store <dir>', 'the store (default: $MCP_ATTRIB_STORE or ~/.mcp-attrib)'],
];

const usageError = (cause: string) =>
  new UserError(`${cause}. Usage: mcp-attrib wrap --name NAME [OPTION…] (-- COMMAND [ARG…] | --url URL)`);

export type Flag = [flag: string, value?: string];

const usageOf = (flag: string) => WRAP_FLAGS.find(([usage]) => usage.split(' ')[0] === flag)?.[0];

const isSwitch = (flag: string) => usageOf(flag) === flag;

/** Cuts the words after `wrap` into flags and the server's command. It rejects nothing. */
export function splitFlags<Word>(words: Word[]): { flags: Flag[]; command: Word[] } {
  const args = words.map(String);
  // An unknown flag is given a value too, so that its value is not taken for the server's command.
  const withValue = args.filter((word) => /^--./.test(word) && !isSwitch(word));
  const options = Object.fromEntries(withValue.map((flag) => [flag.slice(2), { type: 'string' as const }]));
  const flags: Flag[] = [];
  for (const token of parseArgs({ args, options, strict: false, tokens: true }).tokens) {
    if (token.kind === 'positional') return { flags, command: words.slice(token.index) };
    if (token.kind === 'option-terminator') return { flags, command: words.slice(token.index + 1) };
    if (!token.inlineValue && token.value?.startsWith('--')) {
      // The value was forgotten, and `parseArgs` took the next flag for it.
      const rest = splitFlags(words.slice(token.index + 1));
      return { flags: [...flags, [token.rawName], ...rest.flags], command: rest.command };
    }
    flags.push(token.value === undefined ? [token.rawName] : [token.rawName, token.value]);
  }
  return { flags, command: [] };
}

export const valuesOf = (flags: Flag[], wanted: string) =>
  flags.filter(([flag]) => flag === wanted).map(([, value = '']) => value);

export function checkedPrefix(raw: string | undefined): string | undefined {
  if (!raw) return undefined;
  const fault = prefixFault(raw);
  if (fault) throw new UserError(`the prefix "${raw}" ${fault}. Choose one such as "gh_".`);
  return sanitisePrefix(raw);
}

function urlFromEnv(variable: string, env: NodeJS.ProcessEnv): string {
  // The error does not repeat what it was given, which may be the URL itself by mistake.
  if (!/^[a-z_]\w*$/i.test(variable))
    throw usageError('--url-env takes the name of a variable, such as MCP_URL');
  const url = env[variable];
  if (url) return url;
  throw new UserError(
    `the variable ${variable} for --url-env is not set. Set it in the entry's "env", or where the client is started.`,
  );
}

/** Reads the words after `wrap`. */
export function parseWrapOptions(words: string[], env = process.env): WrapOptions {
  const { flags, command } = splitFlags(words);
  for (const [flag, value] of flags) {
    if (!usageOf(flag)) throw usageError(`unknown option ${flag}`);
    if (value === undefined && !isSwitch(flag)) throw usageError(`${flag} needs a value`);
  }
  const one = (flag: string) => valuesOf(flags, flag).at(-1);
  const choice = <T extends string>(flag: string, choices: [T, ...T[]]): T => {
    const value = (one(flag) ?? choices[0]) as T;
    if (!choices.includes(value)) throw usageError(`${flag} takes ${choices.join(' or ')}`);
    return value;
  };
  const [name, urlEnv, source] = [one('--name'), one('--url-env'), one('--source')];
  if (!name) throw usageError('--name is required');
  if ([command[0], one('--url'), urlEnv].filter(Boolean).length !== 1) {
    throw usageError('give either a command or --url or --url-env');
  }
  return {
    name,
    command,
    url: urlEnv ? urlFromEnv(urlEnv, env) : one('--url'),
    store: storeDir(one('--store')),
    prefix: checkedPrefix(one('--prefix')),
    onCollision: choice('--on-collision', ['warn', 'block']),
    args: choice('--args', ['summary', 'keys']),
    client: one('--client'),
    source: source && resolve(source),
    group: one('--group'),
    hide: valuesOf(flags, '--hide'),
    only: valuesOf(flags, '--only'),
    sqlite: one('--sqlite') === '' || choice('--sqlite', ['false', 'true']) === 'true',
    headerEnv: valuesOf(flags, '--header-env'),
    bearerEnv: one('--bearer-env'),
  };
}
