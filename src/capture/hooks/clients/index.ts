import type { HookAdapter } from '../adapter.ts';
import { claudeCode } from './claude-code.ts';
import { codex } from './codex.ts';
import { copilotCli } from './copilot-cli.ts';
import { cursor } from './cursor.ts';
import { gemini } from './gemini.ts';
import { opencode } from './opencode.ts';
import { qwen } from './qwen.ts';

export const adapters: HookAdapter[] = [claudeCode, codex, gemini, copilotCli, qwen, cursor, opencode];
