// Runs the program that reaches the user's model: a prompt goes to its stdin, and the answer is on its stdout.
import { basename } from 'node:path';
import type { Readable } from 'node:stream';
import { errorCode, errorMessage } from '../base/errors.ts';
import { plural } from '../base/wording.ts';
import { ServerProcess } from '../mcp/server-process.ts';
import { cutText } from '../model/privacy/cut.ts';
import { maskText } from '../model/privacy/mask.ts';

// The answer comes last, so only the end of a long output is kept.
const MAX_OUTPUT_LENGTH = 8 << 20;
const QUOTED_LENGTH = 300;

export interface ModelCommand {
  /** What is stored with an answer, and named in errors. */
  program: string;
  argv: string[];
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  /** Called once, after the last prompt. */
  cleanUp?(): void;
}

/** The user's own command line, which the shell reads. */
export function shellCommand(line: string): ModelCommand {
  // Words such as KEY=value may come first, and must not be stored.
  const [, name = ''] = /^\s*["']?([\w./\\:~-]+)(?:["'\s]|$)/.exec(line) ?? [];
  const shell =
    process.platform === 'win32' ? ['powershell.exe', '-NoProfile', '-Command'] : ['/bin/sh', '-c'];
  return { program: basename(name) || 'command', argv: [...shell, line] };
}

function collectTail(stream: Readable | null): () => string {
  let text = '';
  stream?.setEncoding('utf8').on('data', (chunk) => {
    text += chunk;
    if (text.length > 2 * MAX_OUTPUT_LENGTH) text = text.slice(-MAX_OUTPUT_LENGTH);
  });
  return () => text;
}

const lastLine = (text: string) =>
  cutText(maskText(text.trim().split('\n').at(-1)?.slice(0, 4000) ?? ''), QUOTED_LENGTH);

/** The program and all that it started are ended at the time-out, and also if this process dies. */
export async function runModelCommand(
  command: ModelCommand,
  prompt: string,
  seconds: number,
): Promise<string> {
  const { program, argv, cwd, env } = command;
  const running = new ServerProcess(argv, { cwd, env: { ...process.env, ...env }, stderr: 'pipe' });
  const { child } = running;
  const [stdout, stderr] = [collectTail(child.stdout), collectTail(child.stderr)];
  // A program that exits without reading is reported by its exit code or its output.
  child.stdin.on('error', () => {}).end(prompt);
  let timer: NodeJS.Timeout | undefined;
  const failure = await new Promise<string | undefined>((resolve) => {
    timer = setTimeout(
      resolve,
      seconds * 1000,
      `gave no answer within ${plural(seconds, 'second')}. --timeout allows more.`,
    );
    child.on('error', (error) =>
      resolve(
        errorCode(error) === 'ENOENT'
          ? 'is not on your PATH. Install it, or use --command.'
          : `did not start: ${errorMessage(error)}`,
      ),
    );
    // Something that it left running would keep its output open.
    child.on('exit', () => running.stop());
    child.on('close', (code, signal) => {
      const said = lastLine(stderr()) || lastLine(stdout());
      resolve(
        code === 0 ? undefined : `ended with ${signal ?? `exit code ${code}`}${said ? `: ${said}` : '.'}`,
      );
    });
  });
  clearTimeout(timer);
  await running.stop();
  for (const stream of [child.stdout, child.stderr]) stream?.destroy();
  if (failure) throw new Error(`${program} ${failure}`);
  return stdout();
}
