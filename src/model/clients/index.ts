import { memoizeByName } from '../../base/cache.ts';
import { globMatcher, matchesGlob } from '../../base/glob.ts';
import { claudeCode } from './claude-code.ts';
import { claudeDesktop } from './claude-desktop.ts';
import type { Client, Naming } from './client.ts';
import { cline } from './cline.ts';
import { codex } from './codex.ts';
import { continueCli, continueIde } from './continue.ts';
import { copilotCli } from './copilot-cli.ts';
import { cursor } from './cursor.ts';
import { flat, frameworks, unknownClient } from './frameworks.ts';
import { gemini } from './gemini.ts';
import { goose } from './goose.ts';
import { kiro } from './kiro.ts';
import { opencode } from './opencode.ts';
import { qwen } from './qwen.ts';
import { roo } from './roo.ts';
import { vscode } from './vscode.ts';
import { windsurf } from './windsurf.ts';
import { zed } from './zed.ts';

/** Of several clients that read one file, the first is its usual reader. */
export const clients: Client[] = [
  claudeDesktop,
  claudeCode,
  cursor,
  copilotCli,
  vscode,
  codex,
  gemini,
  qwen,
  windsurf,
  cline,
  roo,
  zed,
  opencode,
  kiro,
  goose,
  continueIde,
  continueCli,
  flat,
  ...frameworks,
];

const matchers = clients.flatMap((client) =>
  [client.id, ...client.announces].map((pattern) => ({ client, matches: globMatcher(pattern) })),
);

const findByName = memoizeByName((name) => matchers.find(({ matches }) => matches(name))?.client);

/** By profile id, or by the name that a client announces. */
export const findClient = (name: string | undefined) => findByName(name ?? '');

/** An unknown client is assumed to be flat. */
export const namingOf = (name: string | undefined): Naming => (findClient(name) ?? unknownClient).naming;

/** The folder under which `file` is at the relative path `pattern`, if it is. */
export function folderAbove(file: string, pattern: string): string | undefined {
  const wanted = pattern.split('/');
  const tail = file.split(/[/\\]/).slice(-wanted.length);
  if (!wanted.every((part, index) => matchesGlob(part, tail[index] ?? ''))) return undefined;
  return file.slice(0, -tail.join('/').length - 1) || '/';
}

/** The project that a config file belongs to, or undefined for a user's own config. */
export function projectOfSource(source: string, home: string): string | undefined {
  const { env, platform } = process;
  const machine = { home, appData: `${home}/.config`, env, platform };
  for (const { layout } of clients) {
    const project = layout?.projectFiles?.map((pattern) => folderAbove(source, pattern)).find(Boolean);
    if (!project) continue;
    const isUsers = layout
      ?.userFiles(machine)
      .some((file) => folderAbove(source, file.replaceAll('\\', '/')));
    return project === home || isUsers ? undefined : project;
  }
  return undefined;
}
