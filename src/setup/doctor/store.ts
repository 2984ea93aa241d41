import { accessSync, constants, existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { errorCode, errorMessage } from '../../base/errors.ts';
import { openSqlite } from '../../base/sqlite.ts';
import { storeOption } from '../../base/store-dir.ts';
import { didYouMean } from '../../base/suggest.ts';
import { count, listOf, plural } from '../../base/wording.ts';
import type { ConfigSelection } from '../../configs/selection.ts';
import { describeRule, type Rule } from '../../model/rule.ts';
import { readRules, rulesFile } from '../../store/rules-file.ts';
import { planScrubbing } from '../../store/scrubbing.ts';
import { readArgsSetting, settingsFile } from '../../store/settings.ts';
import { readServerNames } from '../server-names.ts';
import { readServerSecrets } from '../server-secrets.ts';
import type { Check } from './check.ts';

/** A rule for a server that does not exist protects nothing and judges nothing. */
export function ruleChecks(selection: ConfigSelection, store: string): Check[] {
  let rules: Rule[];
  let names: string[];
  try {
    rules = readRules(store);
    names = rules.length > 0 ? readServerNames(selection, store) : [];
  } catch {
    // The store's own checks say what is wrong with it.
    return [];
  }
  const choice = names.length > 0 ? `to one of ${listOf(names, 12)}` : "to a server's key";
  const strays = new Map(
    rules.filter(({ server }) => !names.includes(server)).map((rule) => [describeRule(rule), rule]),
  );
  return [...strays].map(([said, { server, protects }]) => ({
    status: 'problem',
    place: store,
    subject: 'rules',
    message: `a rule says that ${said}, but there is no such server`,
    fix: `In ${rulesFile(store)}, change its "${protects ? 'protect' : 'server'}" ${choice}, or remove the rule.${didYouMean(server, names)}`,
  }));
}

// A few seconds' work. `scrub --dry-run` reads everything.
const MAX_LINES_TO_CHECK = 50_000;

function sizeOf(folder: string): string {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const bytes = files.reduce(
    (sum, { parentPath, name }) =>
      sum + (statSync(join(parentPath, name), { throwIfNoEntry: false })?.size ?? 0),
    0,
  );
  const size =
    bytes < 1e6 ? `${count(Math.ceil(bytes / 1e3))} kB` : `${count(Math.round(bytes / 1e5) / 10)} MB`;
  return `${size} in ${plural(files.length, 'file')}`;
}

function tryWriting(store: string): string {
  if (!existsSync(store)) {
    let parent = store;
    while (!existsSync(parent)) parent = dirname(parent);
    accessSync(`${parent}/.`, constants.W_OK);
    return 'empty so far, and can be made';
  }
  // A real write also finds a full disk.
  for (const folder of [store, join(store, 'calls'), join(store, 'sessions')].filter(existsSync)) {
    const probe = join(folder, `doctor.${process.pid}.tmp`);
    try {
      writeFileSync(probe, 'x');
    } finally {
      if (existsSync(probe)) rmSync(probe);
    }
  }
  return `writable, ${sizeOf(store)}`;
}

function trySqlite(): string {
  const db = openSqlite(':memory:');
  const version = db.prepare('select sqlite_version()').pluck().get();
  db.close();
  return `version ${version} opens`;
}

function privacyCheck(store: string): Check {
  const about = { place: store, subject: 'privacy' };
  const command = (words: string) => `mcp-attrib ${words}${storeOption(store)}`;
  const setting = readArgsSetting(store);
  if (setting === 'damaged') {
    const message = `${settingsFile(store)} cannot be read, so no argument values are kept`;
    return {
      ...about,
      status: 'problem',
      message,
      fix: `Choose again, with summary or keys: ${command('install --args summary')}`,
    };
  }
  const keeps = setting === 'keys' ? 'keeps no argument values' : 'keeps argument summaries';
  const { lines, unfinished, complete } = planScrubbing(store, readServerSecrets(store), {
    maxLines: MAX_LINES_TO_CHECK,
  });
  if (lines > 0 || unfinished) {
    const message =
      lines > 0
        ? `${complete ? '' : 'at least '}${plural(lines, 'stored line holds', 'stored lines hold')} more of a call than is kept today, perhaps secrets`
        : 'a scrub was cut short';
    return { ...about, status: 'note', message, fix: command('scrub') };
  }
  const checked = complete ? '' : ` in its oldest ${count(MAX_LINES_TO_CHECK)} lines`;
  return { ...about, status: 'ok', message: `${keeps}, and has nothing to remove${checked}` };
}

function privacyChecks(store: string): Check[] {
  try {
    return existsSync(store) ? [privacyCheck(store)] : [];
  } catch (error) {
    return [
      { status: 'note', place: store, subject: 'privacy', message: `not checked: ${errorMessage(error)}` },
    ];
  }
}

export function storeChecks(store: string): Check[] {
  const attempt = (subject: string, run: () => string, explain: (error: unknown) => string[]): Check => {
    try {
      return { status: 'ok', place: store, subject, message: run() };
    } catch (error) {
      const [message = '', fix] = explain(error);
      return { status: 'problem', place: store, subject, message, fix };
    }
  };
  const unwritable = (error: unknown) => [
    `cannot be written to (${errorCode(error)}), so no call is logged`,
    'Make it a writable folder with free space, or choose another: mcp-attrib install --store DIR',
  ];
  const countRules = () => plural(readRules(store).length, 'rule');
  const badRules = (error: unknown) => [errorMessage(error), `Correct or remove ${rulesFile(store)}`];
  return [
    attempt('store', () => tryWriting(store), unwritable),
    attempt('SQLite', trySqlite, (error) => errorMessage(error).split('\n')),
    ...(existsSync(rulesFile(store)) ? [attempt('rules', countRules, badRules)] : []),
    ...privacyChecks(store),
  ];
}
