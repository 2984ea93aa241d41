import { once } from 'node:events';
import { constants } from 'node:os';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from '../../base/errors.ts';
import { warn } from '../../base/warn.ts';
import { ServerProcess } from '../../mcp/server-process.ts';
import { knownSecrets } from '../../model/privacy/known-secrets.ts';
import { maskText } from '../../model/privacy/mask.ts';
import type { EndReason } from '../../model/session.ts';
import { serverEnv, type WrapOptions } from '../../model/wrap-options.ts';
import { Interceptor } from './interceptor.ts';
import { connect, exit, SIGNALS } from './pipes.ts';

// A client gives a server two seconds after closing its stdin, and two more after SIGTERM.
const TERM_AFTER_MS = 2000;
const STALLED_AFTER_MS = 10_000;
const LEAVING_WITHIN_MS = 500;
const POLL_MS = 10;

function failToStart(interceptor: Interceptor, { name, command }: WrapOptions, error: unknown): never {
  const missing = errorCode(error) === 'ENOENT';
  const fix = missing
    ? 'was not found. Check PATH, or give its full path'
    : `cannot be run (${errorCode(error)}). Check its permissions`;
  warn(`cannot start ${name}: the command "${maskText(command[0] ?? '')}" ${fix}.`);
  interceptor.end({ end_reason: 'start_failed' });
  process.exit(missing ? 127 : 126);
}

function startOrFail(options: WrapOptions, interceptor: () => Interceptor): ServerProcess {
  try {
    return new ServerProcess(options.command, { env: serverEnv(process.env) });
  } catch (error) {
    return failToStart(interceptor(), options, error);
  }
}

/** Waits until the client has all that the server wrote. A client that is leaving must keep reading. */
async function drain(fromServer: Readable, patience: () => number): Promise<void> {
  let unread = -1;
  let progressAt = performance.now();
  for (let idlePolls = 0; idlePolls < 2; await sleep(POLL_MS)) {
    // A process that left the group may hold the pipe open, so silence counts as its end.
    const waiting = process.stdout.writable ? process.stdout.writableLength + fromServer.readableLength : 0;
    if (waiting === 0 && fromServer.closed) return;
    idlePolls = waiting === 0 ? idlePolls + 1 : 0;
    if (waiting !== unread) [unread, progressAt] = [waiting, performance.now()];
    else if (performance.now() - progressAt > patience()) break;
  }
  if (!fromServer.closed) await once(fromServer.destroy(), 'close');
}

/** Runs the server as a child, relays its stdio, and exits as it did. */
export async function relayStdio(options: WrapOptions): Promise<void> {
  // To start quickly, secrets are found and the log is opened while the server boots. Only a prefix must be
  // claimed before it starts.
  const secrets: string[] = [];
  const intercept = () => new Interceptor(options, 'stdio', secrets);
  const early = options.prefix ? intercept() : undefined;
  await early?.claimPrefix();
  const server = startOrFail(options, () => early ?? intercept());
  const { child } = server;

  let asked: EndReason | undefined;
  let signalled = false;
  for (const signal of SIGNALS) {
    process.on(signal, () => {
      asked ??= 'signal';
      signalled = true;
      server.stop(signal);
    });
  }
  const interceptor = early ?? intercept();
  server.markOnDeath(interceptor.liveFile);
  secrets.push(...knownSecrets(process.env, options.command));
  const exited = once(child, 'exit').catch((error) => failToStart(interceptor, options, error));

  const clientLeft = () => {
    asked ??= 'client_closed';
    child.stdin.end();
    const grace = setTimeout(() => server.stop(), TERM_AFTER_MS).unref();
    // A server that is still taking in a long request, or giving out a long reply, is not ignoring the end.
    child.stdin.once('finish', () => grace.refresh());
    process.stdout.on('drain', () => interceptor.hasOpenCalls && grace.refresh());
  };
  const client = { input: process.stdin, output: process.stdout };
  const serverStreams = { input: child.stdout, output: child.stdin };
  connect(client, serverStreams, interceptor, options.prefix !== undefined).then(clientLeft);
  process.stdout.once('error', clientLeft);

  const [code, signal] = (await exited) as [number | null, NodeJS.Signals | null];
  // OpenCode ends its servers' processes first, and closes their input only afterwards. That is no crash.
  const deadline = performance.now() + LEAVING_WITHIN_MS;
  while (!asked && interceptor.isIdle && performance.now() < deadline) await sleep(POLL_MS);
  const end_reason = asked ?? 'server_exited';
  await server.stop();
  await drain(serverStreams.input, () =>
    signalled ? TERM_AFTER_MS / 4 : asked ? STALLED_AFTER_MS : Number.POSITIVE_INFINITY,
  );
  interceptor.end({ end_reason, exit_code: code ?? undefined, exit_signal: signal ?? undefined });
  if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
  exit(code ?? 128 + constants.signals[signal ?? 'SIGKILL'], client.input);
}
