// Finds and reads the files of a client that may name a tool: its settings, agents, hooks and prompts.
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { errorCode, UserError } from '../../../base/errors.ts';
import type { Json, JsonObject } from '../../../base/json.ts';
import { count } from '../../../base/wording.ts';
import { existingFiles } from '../../../configs/discover.ts';
import { tryReadDocument } from '../../../configs/document.ts';
import { commandInPlugin } from '../../../configs/hooks/registration.ts';
import { removeHook } from '../../../configs/hooks/settings.ts';

const MAX_FILES = 20_000;
const MAX_TEXT_BYTES = 1 << 20;
const MAX_TOTAL_BYTES = 128 << 20;

/** What clients keep at the top of their folders about past runs. A skill of such a name, further down, is searched. */
const RECORDS = new Set(
  `projects sessions archived_sessions session-state session-env chats conversations transcripts history
  file-history checkpoints tasks todos plans memories log logs debug telemetry statsig usage-data ai-tracking
  cache .cache paste-cache image-cache tmp .tmp shell-snapshots shell_snapshots backups worktrees downloads`.split(
    /\s+/,
  ),
);
const NEVER = /^(?:node_modules|\.git|\.?venv|__pycache__)$/;
const RECORD_FILE =
  /\.(?:jsonl|log|lock|db|sqlite\d?|bak|orig|tmp)$|\.backup|[-_.](?:cache|history)[-_.a-z]*\.json$/i;
const CREDENTIALS = /^\.?(?:auth|credentials|oauth_creds|mcp-oauth-tokens)\.json$/;
const SETTINGS = /\.(?:jsonc?|toml|ya?ml)$/i;

export interface RuleFile {
  path: string;
  text: string;
  /** Absent for a script or a prompt, and for settings that do not parse. */
  value?: JsonObject;
}

const cannotSearch = (cause: string) =>
  new UserError(
    `nothing was changed, because the search for rules that name the renamed tools failed: ${cause}.`,
  );

function readRuleFile(path: string, bytes: number): RuleFile | undefined {
  const document = SETTINGS.test(path) ? tryReadDocument(path) : undefined;
  if (document) {
    // Our own hook applies to every MCP tool under any name, and its script holds no rule.
    removeHook(document.value);
    return document;
  }
  // The client's own parser may take settings that ours does not, so they are searched as text.
  if (bytes > MAX_TEXT_BYTES) {
    if (SETTINGS.test(path)) throw cannotSearch(`${path} is too large or does not parse. Correct or move it`);
    return undefined;
  }
  const content = readFileSync(path);
  // Windows PowerShell saves its scripts as UTF-16.
  const text = content.toString(content[0] === 0xff && content[1] === 0xfe ? 'utf16le' : 'utf8');
  return text.includes('\0') || commandInPlugin(text) ? undefined : { path, text };
}

/** The scripts that a settings file's hooks run, wherever they are kept. */
function hookScripts(value: Json | undefined, folders: string[]): string[] {
  if (typeof value === 'object')
    return Object.values(value ?? {}).flatMap((inner) => hookScripts(inner, folders));
  const words = typeof value === 'string' ? (value.match(/(?:"[^"]*"|'[^']*'|[^\s"';|&])+/g) ?? []) : [];
  return words
    .map((word) => word.replace(/["']/g, '').replace(/^(?:~|\$\{?\w+\}?)[/\\]/, ''))
    .filter((word) => /[/\\]|\.\w+$/.test(word))
    .flatMap((word) => folders.map((folder) => resolve(folder, word)))
    .filter((path) => existsSync(path) && statSync(path).isFile());
}

/** Each text file under `patterns`, once. `skip` names members of those folders, and `projects` are where hooks run. */
export function* readRuleFiles(patterns: string[], skip: string[], projects: string[]): Generator<RuleFile> {
  const seen = new Set<string>();
  let bytes = 0;
  function* visit(path: string, isTop: boolean): Generator<RuleFile> {
    const real = existsSync(path) && realpathSync(path);
    if (!real || seen.has(real)) return;
    seen.add(real);
    if (seen.size > MAX_FILES || bytes > MAX_TOTAL_BYTES) {
      throw cannotSearch(
        `it passed ${count(MAX_FILES)} files or ${MAX_TOTAL_BYTES >> 20} MiB at ${path}. Move what the client does not need out of its folders`,
      );
    }
    const stat = statSync(real);
    for (const name of stat.isDirectory() ? readdirSync(real).sort() : []) {
      const isRecord = RECORD_FILE.test(name) || (isTop && (RECORDS.has(name) || skip.includes(name)));
      if (!isRecord && !NEVER.test(name) && !CREDENTIALS.test(name)) yield* visit(join(path, name), false);
    }
    const file = stat.isFile() && readRuleFile(path, stat.size);
    if (!file) return;
    bytes += stat.size;
    yield file;
    for (const script of hookScripts(file.value?.hooks, [...projects, homedir()]))
      yield* visit(script, false);
  }
  try {
    for (const path of patterns.flatMap(existingFiles)) yield* visit(path, true);
  } catch (error) {
    if (!errorCode(error)) throw error;
    throw cannotSearch(
      `${(error as NodeJS.ErrnoException).path} cannot be read (${errorCode(error)}). Make it readable`,
    );
  }
}
