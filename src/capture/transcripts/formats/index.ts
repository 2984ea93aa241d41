import type { TranscriptFormat } from '../format.ts';
import { api } from './api.ts';
import { claudeCode } from './claude-code.ts';
import { claudeDesktop } from './claude-desktop.ts';
import { cline } from './cline.ts';
import { clineTask } from './cline-task.ts';
import { codex, codexExec } from './codex.ts';
import { continueSession } from './continue.ts';
import { copilotCli } from './copilot-cli.ts';
import { cursor } from './cursor.ts';
import { gemini } from './gemini.ts';
import { opencode } from './opencode.ts';
import { plain } from './plain.ts';
import { qwen } from './qwen.ts';
import { vscode } from './vscode.ts';

/** The first that recognises one of a file's opening records reads that file. */
export const formats: TranscriptFormat[] = [
  plain,
  qwen,
  claudeCode,
  codex,
  codexExec,
  gemini,
  opencode,
  copilotCli,
  cline,
  clineTask,
  continueSession,
  vscode,
  cursor,
  claudeDesktop,
  api,
];
