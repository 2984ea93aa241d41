// A shell command keeps its programs, subcommands, flags, paths, URLs and plain names, and no other value.

import { wordSet } from '../../base/words.ts';
import { lengthOnly, MASK } from './mask.ts';
import { CREDENTIAL_WORD, isSecretName } from './secret-names.ts';
import { isUrl, summarizeUrl } from './url.ts';
import { isEmail, isPlace, isPublicId, isRootedPath, looksLikePassword, looksRandom } from './word-shapes.ts';

/** These take files and patterns, and no credential, whatever their flags are called. */
const FILE_PROGRAMS = wordSet(`
  ls cd pwd cat head tail less mkdir rmdir rm cp mv ln touch chmod chown find tar du df ps kill wc sort diff tree
  stat file which make tsc pytest systemctl journalctl service apt apt-get brew dnf yum`);
/** These take names as arguments. A credential comes after a flag or subcommand that says so. */
const NAME_PROGRAMS = wordSet(`
  git gh docker podman docker-compose kubectl helm terraform aws gcloud az npm npx pnpm yarn bun pip pip3 uv uvx
  cargo go ssh scp rsync ping psql curl wget`);
/** These take `user/password`, which looks like a path. */
const ORACLE_PROGRAMS = wordSet('sqlplus sqlldr expdp impdp rman');
const RUNS_ANOTHER = wordSet('sudo doas env time nohup exec xargs');
const PRINTS = wordSet('echo printf yes write-output');
const SEARCHES = wordSet('grep rg');
const VERBS = wordSet(`
  add apply auth config configure create delete describe edit exec generate generic get import init install kv
  list login logout ls put read remove rm rotate run secret secrets set show status token update use user view write`);
const READS = /^(?:get|describe|list|ls|delete|show|view|rm|use)(?:-|$)/;

/** After such a word the command is about a credential, and any plain word could be it. */
const ABOUT_CREDENTIALS =
  /pass|secret|token|auth(?!or)|log[io]n|cred|crypt|unlock|wifi|vault|^(?:add_?user|user(?:add|mod)?|config(?:ure)?|setx?|setenv|hset|variables?|env|alias|input|type|pair|community)$|:set$|(?:create|add|new)[_-]?(?:admin|(?:super)?user)/i;
/** The short flags that commonly take a password, key or cookie, alone or at the end of a group. */
const SECRET_FLAG =
  /^-[A-Za-z]{0,2}[pPawWkK]$|^-[AN]$|^--?(?:value|body|data|string|header|from-literal)|pass|key$|-code$/;
const NAMING_FLAG =
  /^(?:-[hnuUC]|--?(?:[a-z]+-)?(?:[Nn]ame|namespace|host|user(?:name)?|profile|region|context|project|repo|app|env|database|dbname|id))$/;
const FLAG = /^(?:--[A-Za-z][A-Za-z\d.-]{0,40}|-[A-Za-z][A-Za-z-]{0,24}|-[nj]?\d{1,4}|--?|\/[a-z]{1,8})$/;
const JOINED_PASSWORD = /^-(?:hp|[pPaw])(?!(?:rint|ath|erm|rune|ass|roperty|ort|ubout|uto-|rofile|ll$)).{3}/;
const NUMBERS =
  /^(?:\d{1,5}(?:[:.]\d{1,5}){0,4}[a-zA-Z]{0,2}|\$\{?[A-Z_]+\}?|[.*]|\{\}|[+ugoa]{1,2}[+-]?[rwx]+)$/;
const NAME = /^@?[\p{L}\d_][\p{L}\d_.:/~^,@-]*$/u;
const SIMPLE_NAME =
  /^(?:[a-z]{1,11}(?:[_:-][a-z]{1,11})?|[A-Z]{2,8}|[A-Z][a-z]+(?:To|From)?-(?:[A-Z][a-z]+)+)$/;
const PROGRAM =
  /^(?:[a-z]{1,12}(?:[_-][a-z]{1,12}){0,2}|python[\d.]+|7z|sqlite3|s3cmd|base64|k9s|\w{1,6}sum)$/;
// `NAME=value`, `--flag=value`, and `/flag:value` as Windows has it.
const ASSIGNMENT = /^(-{0,2}[A-Za-z_$][\w.:-]{0,80}=|\/[A-Za-z]{1,20}:)(.*)$/s;

// The groups are: what ends the summary (a new line, here-document or comment), an operator, and a word with its quotes.
const TOKEN =
  /(?:[ \t]|\\\r?\n)+|(\r?\n|<<(?!<)|#|…\[\+\d+\]$)|(&>|\d?>>?(?:&\d)?|<<<|<|\$\(|[|&;()`])|((?:'[^']*'?|"(?:[^"\\]|\\[\s\S])*"?|\\(?!\r?\n)[\s\S]?|\$(?!\()|[^ \t\r\n|&;()`<>'"\\$…])+|[\s\S])/g;

/** `server`: the command starts an MCP server. `line`: it stands alone. `part`: its output may be piped or redirected. */
type CommandContext = 'server' | 'line' | 'part';

/** Reads the words of one command from left to right, and says what is kept of each. */
class CommandReader {
  private program: string | undefined;
  private previous = '';
  private operands = 0;
  private aboutCredentials = false;
  private onlyReads = false;
  private execs = false;

  constructor(
    private readonly dropped: string[],
    private readonly context: CommandContext,
  ) {}

  keep(word: string): string {
    const kept = this.summarize(word);
    if (this.startsAnother(word)) [this.program, this.operands] = [undefined, 0];
    this.execs ||= word === 'exec' && this.program === 'docker';
    this.previous = kept;
    return kept;
  }

  /** Whether the next word is a program again, as after `--`, `ssh HOST` and `docker exec CONTAINER`. */
  private startsAnother(word: string): boolean {
    if (word === '--') return true;
    if (this.program === 'ssh') return this.operands > 0;
    return this.program === 'docker' && this.execs && !word.startsWith('-');
  }

  private drop(value: string): string {
    this.dropped.push(value);
    return value && MASK;
  }

  private summarize(word: string): string {
    const [, assigning = '', value = ''] = ASSIGNMENT.exec(word) ?? [];
    const name = assigning.slice(0, -1);
    const isFlagsValue = this.takesSecret(this.previous);
    if (name && !looksRandom(name) && !(isFlagsValue && /^=*$/.test(value))) {
      const keepsValue = name.startsWith('--') && !this.takesSecret(name) && this.isKept(value, name);
      return assigning + (keepsValue ? this.url(value) : this.drop(value));
    }
    this.aboutCredentials ||= /^--(?:en|de)crypt$/.test(word);
    if (word.startsWith('-')) return this.flag(word);
    if (this.program === undefined && !isFlagsValue) return this.start(word);

    const isKept = isFlagsValue ? this.isKeptAfterSecretFlag(word) : this.isKept(word, this.previous);
    if (!this.previous.startsWith('-')) this.operands += isKept ? 1 : 2;
    if (!isKept) return this.drop(word);
    this.onlyReads ||= READS.test(word);
    if (!this.takesFiles && this.context !== 'server' && !word.includes('/'))
      this.aboutCredentials ||= ABOUT_CREDENTIALS.test(word) || CREDENTIAL_WORD.test(word);
    return this.url(word);
  }

  private start(word: string): string {
    const program = word.replace(/^.*[\\/]|\.exe$|:$/gs, '').toLowerCase();
    const isKnown = FILE_PROGRAMS.has(program) || NAME_PROGRAMS.has(program);
    // What is sent to a terminal may be the answer to a password prompt.
    const isKept =
      isKnown ||
      (this.context === 'server' && this.isKept(word, '')) ||
      PROGRAM.test(word) ||
      isPlace(word) ||
      SIMPLE_NAME.test(word);
    if (!RUNS_ANOTHER.has(program)) this.program = isKept ? program : MASK;
    if (!isKept) return isUrl(word) ? this.url(word) : this.drop(word);
    this.aboutCredentials ||= !isKnown && this.context !== 'server' && ABOUT_CREDENTIALS.test(program);
    return word;
  }

  private flag(word: string): string {
    if (FLAG.test(word) && (this.takesFiles || !JOINED_PASSWORD.test(word)) && !looksRandom(word))
      return word;
    const letter = /^-[A-Za-z]/.exec(word)?.[0] ?? '';
    return letter + this.drop(word.slice(letter.length));
  }

  private get takesFiles(): boolean {
    return FILE_PROGRAMS.has(this.program ?? '');
  }

  private takesSecret(flag: string): boolean {
    if (!FLAG.test(flag) || flag.startsWith('/') || this.takesFiles || /-(?:stdin|file)$/.test(flag))
      return false;
    if (this.program === 'git' && flag.length <= 3) return false;
    return (
      SECRET_FLAG.test(flag) ||
      isSecretName(flag.toUpperCase()) ||
      (this.program === 'curl' && /^-[a-z]*[ubdHEU]$|^--cert$/.test(flag))
    );
  }

  /** `-p` is as often a port or a path as a password. */
  private isKeptAfterSecretFlag(word: string): boolean {
    if (this.previous.length > 4 || this.aboutCredentials) return false;
    const isPort = this.takesNames && /^\d{2,5}(?::\d{2,5})*$/.test(word);
    return isPort || isUrl(word) || /^\.{0,2}(?:\/[\w.-]+){2,}$/.test(word);
  }

  private get takesNames(): boolean {
    return this.context === 'server' || this.takesFiles || NAME_PROGRAMS.has(this.program ?? '');
  }

  /** `before` is the word in front of it. */
  private isKept(word: string, before: string): boolean {
    const { program = '' } = this;
    if (program === MASK || (PRINTS.has(program) && this.context === 'part')) return false;
    if (program === 'sed' && /^\W?s\W|^\/.*\/\w?$/.test(word)) return false;
    if (isUrl(word) || isRootedPath(word)) return isUrl(word) || isPlace(word);
    if (this.takesFiles && isPlace(word)) return true;
    if (ORACLE_PROGRAMS.has(program) && word.includes('/')) return false;
    const isCommit = this.program === 'git' && /^[\da-f]{7,40}$/.test(word) && !this.aboutCredentials;
    if (
      isCommit ||
      (isPublicId(word) && !this.aboutCredentials && /^[a-z]+[_-]/.test(word)) ||
      word.startsWith('arn:') ||
      isEmail(word)
    )
      return true;
    if (looksLikePassword(word)) return false;
    const isName = NAME.test(word) && !/^[^@]*[:/].*@(?!sha256:|v?\d|latest$)/.test(word.replace(/^@/, ''));
    if (NAMING_FLAG.test(before)) return isName && !/[:,]/.test(word);
    if (this.aboutCredentials && !this.onlyReads) {
      const isSettingsName = /^[A-Z]+(?:_[A-Z]+)+$/.test(word);
      const isSubcommand = /^[a-z-]+$/.test(word) && VERBS.has(word.split('-', 1)[0] as string);
      return isSubcommand || isSettingsName || (isPlace(word) && !isSecretName(before));
    }
    if (isPlace(word) || NUMBERS.test(word)) return true;
    if (this.takesNames) return isName;
    if (SEARCHES.has(program)) return SIMPLE_NAME.test(word);
    // Nothing is known of this program, so a value after a flag, or late in the line, could be anything.
    return SIMPLE_NAME.test(word) && this.operands < 2 && !/^-[A-Za-z]$/.test(before);
  }

  private url(word: string): string {
    return isUrl(word) ? summarizeUrl(word, this.dropped) : word;
  }
}

/** A command given as a list of words. What it masks is added to `dropped`. */
export function summarizeWords(words: string[], dropped: string[] = []): string[] {
  const command = new CommandReader(dropped, 'line');
  return words.map((word) => command.keep(word));
}

/** The command that starts a server. Its user has to recognise it, so every plain name stays. */
export function summarizeServerCommand(words: string[], dropped: string[] = []): string[] {
  const command = new CommandReader(dropped, 'server');
  return words.map((word) => command.keep(word));
}

/** A command line. Whatever follows its first line may be input, as in a here-document, so only its length is kept. */
export function summarizeShell(script: string, dropped: string[] = []): string {
  // A model often says what it does in a comment before the command.
  const line = script.replace(/^(?:[ \t]*#.*\r?\n){1,10}(?=\s*\S)/, (comments) => {
    dropped.push(comments);
    return '';
  });
  const context = /[|<>`(\n…]/.test(line) ? 'part' : 'line';
  let command = new CommandReader(dropped, context);
  let summary = '';
  let isFedIn = false;
  for (const { 1: end, 2: operator, 3: word, index } of line.trim().matchAll(TOKEN)) {
    if (end) {
      const rest = line.trim().slice(index);
      dropped.push(rest);
      return summary + lengthOnly(rest);
    }
    if (operator) {
      isFedIn = operator === '<<<';
      if (!/[<>]/.test(operator)) command = new CommandReader(dropped, context);
      summary += operator;
    } else if (word) {
      const bare = word.replace(/["']/g, '');
      if (isFedIn) dropped.push(bare);
      const isFile = />\s?$/.test(summary.slice(-2)) && isPlace(bare);
      const kept = isFedIn ? MASK : isFile ? bare : command.keep(bare);
      if (kept === MASK && bare !== word) dropped.push(word);
      // A word that is kept in part loses its quotes, unless it would then fall apart.
      summary += kept === bare ? word : /[\s&;#|()<>]/.test(kept) ? `'${kept}'` : kept;
      isFedIn = false;
    } else summary += ' ';
  }
  return summary;
}
