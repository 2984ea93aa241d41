// Our hook as a line for a shell, which is how clients' settings hold it, and back again.
import { posixWord, windowsWord } from '../../base/printable.ts';
import { OUR_COMMAND } from '../launch.ts';

export interface HookCommand {
  /** The words before `hook`, such as Node and this product's script. */
  launcher: string[];
  client: string;
  /** Absent for the default store. */
  store?: string;
}

export const hookWords = ({ launcher, client, store }: HookCommand) => [
  ...launcher,
  ...['hook', '--client', client],
  ...(store ? ['--store', store] : []),
];

/**
 * On Windows a client may hand the line to PowerShell, cmd.exe or Git Bash. All three take forward slashes.
 * PowerShell takes a line that starts with a quote for mere text, so the program is quoted folder by folder.
 */
export function serializeHookCommand(command: HookCommand, platform = process.platform): string {
  const words = hookWords(command);
  if (platform !== 'win32') return words.map(posixWord).join(' ');
  const [program = '', ...args] = words.map((word) => word.replaceAll('\\', '/'));
  const parts = program.split('/').map((part) => part && windowsWord(part));
  return [parts.join('/'), ...args.map(windowsWord)].join(' ');
}

/** Undefined unless these words run our hook and nothing else. */
export function hookCommandOf(words: string[]): HookCommand | undefined {
  const at = words.indexOf('hook');
  const launcher = words.slice(0, at);
  if (at < 1 || at > 2 || !OUR_COMMAND.test(launcher.at(-1) as string)) return undefined;
  const [clientFlag, client, storeFlag = '--store', store, ...rest] = words.slice(at + 1);
  const isOurs = clientFlag === '--client' && client && storeFlag === '--store' && rest.length === 0;
  return isOurs ? { launcher, client, store } : undefined;
}

const WORD = /(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\])+/g;
const QUOTED = /'((?:[^']|'')*)'|"([^"]*)"|\\([ '])/g;

export function parseHookCommand(line: string): HookCommand | undefined {
  const words = line.replace(/; exit 0$/, '').match(WORD) ?? [];
  const unquote = (word: string) =>
    word.replace(QUOTED, (_, single, double, escaped) => single?.replaceAll("''", "'") ?? double ?? escaped);
  return hookCommandOf(words.map(unquote));
}
