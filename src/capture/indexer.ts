// Starts the one background process that keeps the index, so that no wrapper or hook ever opens the database.
import { packageFile } from '../base/package.ts';
import { isIndexerRunning, requestSync } from '../store/indexer-mark.ts';

const CHECK_MS = 1000;
const MAX_BACKOFF_MS = 300_000;

function startIndexer(store: string): void {
  // It serves every wrapper, so it gets none of this server's environment. With no HOME, Node would look
  // up the account's real one, so the store stands in for it. Rules need it for `~`.
  const { TZ, SystemRoot, HOME = store, USERPROFILE = store } = process.env;
  const args = [packageFile('dist/cli.cjs'), 'sync', '--watch', '--with-wrappers', '--store', store];
  // A hook has little time, and rarely gets here.
  const { spawn } = process.getBuiltinModule('node:child_process');
  spawn(process.execPath, args, {
    cwd: store,
    env: { TZ, SystemRoot, HOME, USERPROFILE, MCP_ATTRIB_STORE: store },
    detached: true,
    stdio: 'ignore',
    windowsHide: true,
  })
    .on('error', () => {})
    .unref();
}

/** Has the index, and with it the guard's habits, brought up to date. The indexer ends when it has caught up. */
export function syncInBackground(store: string): void {
  try {
    if (requestSync(store) && !isIndexerRunning(store)) startIndexer(store);
  } catch {
    // Older habits are no reason to fail a call.
  }
}

/**
 * Sees to it that one shared `sync --watch` runs.
 * Returns what to call when the session has ended.
 */
export function keepIndexerRunning(store: string): () => void {
  let wait = CHECK_MS;
  const ensure = () => {
    const running = isIndexerRunning(store);
    if (!running) startIndexer(store);
    return running;
  };
  const check = () => {
    // An indexer that keeps dying, say with SQLite broken, is tried ever more rarely.
    wait = ensure() ? CHECK_MS : Math.min(2 * wait, MAX_BACKOFF_MS);
    timer = setTimeout(check, wait).unref();
  };
  // Wrappers start together, and the spread lets most of them find the first one's indexer.
  let timer = setTimeout(check, CHECK_MS * (0.25 + Math.random())).unref();
  return () => {
    clearTimeout(timer);
    ensure();
  };
}
