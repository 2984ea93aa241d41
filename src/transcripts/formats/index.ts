import type { Format } from '../format.ts';
import { api } from './api.ts';
import { claudeCode } from './claude-code.ts';
import { claudeDesktop } from './claude-desktop.ts';
import { codex } from './codex.ts';
import { codexExec } from './codex-exec.ts';
import { copilotCli } from './copilot-cli.ts';
import { cursor } from './cursor.ts';
import { gemini } from './gemini.ts';
import { opencode } from './opencode.ts';
import { plain } from './plain.ts';

/** The first that recognises one of a file's opening records reads that file. */
export const formats: Format[] = [
  plain,
  claudeCode,
  codex,
  codexExec,
  gemini,
  opencode,
  copilotCli,
  cursor,
  claudeDesktop,
  api,
];
