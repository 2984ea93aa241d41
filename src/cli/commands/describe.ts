// `describe` keeps the user's other names for a server, and a line on what it is for.

import { termsOf, toTerm } from '../../analysis/signs/vocabulary.ts';
import { distinct } from '../../base/collections.ts';
import { UserError } from '../../base/errors.ts';
import { storeDir } from '../../base/store-dir.ts';
import { warn } from '../../base/warn.ts';
import { listOf } from '../../base/wording.ts';
import { withImportLock } from '../../capture/transcripts/run.ts';
import { saveImports } from '../../capture/transcripts/sources.ts';
import type { ServerNote } from '../../model/server-notes.ts';
import { readServerNotes, saveServerNote } from '../../store/server-notes.ts';
import { collect, defineCommand, STORE_HELP } from '../define.ts';
import { printJson, say } from '../filter-options.ts';
import { checkServer, FORCE_HELP, readKnownNames } from '../known-server.ts';

const MAX_NAME_LENGTH = 60;
const MAX_PURPOSE_LENGTH = 300;

interface DescribeOptions {
  name?: string[];
  purpose?: string;
  clear?: boolean;
  force?: boolean;
  json?: boolean;
  store?: string;
}

function inWords(server: string, { names, purpose }: ServerNote = { names: [] }): string {
  if (names.length === 0 && !purpose) return `${server} has no other name and no purpose.`;
  const called =
    names.length > 0 &&
    `is also called ${listOf(
      names.map((name) => `"${name}"`),
      20,
    )}.`;
  return [server, called || 'has no other name.', purpose && `It is for: ${purpose}`]
    .filter(Boolean)
    .join(' ');
}

function amend(note: ServerNote | undefined, { name = [], purpose, clear }: DescribeOptions): ServerNote {
  const added = name.map((one) => one.trim());
  if (added.some((one) => toTerm(one) === '' || one.length > MAX_NAME_LENGTH))
    throw new UserError(`--name takes a word or a few, of at most ${MAX_NAME_LENGTH} characters in all.`);
  if (purpose && purpose.length > MAX_PURPOSE_LENGTH)
    throw new UserError(`--purpose takes one line, of at most ${MAX_PURPOSE_LENGTH} characters.`);
  const kept = clear ? undefined : note;
  return {
    names: distinct([...(kept?.names ?? []), ...added]),
    purpose: (purpose?.replace(/\s+/g, ' ').trim() ?? kept?.purpose) || undefined,
  };
}

/** A word that fits two rivals names neither, so such a name takes signs away. */
async function warnOfSharedNames(server: string, names: string[], store: string): Promise<void> {
  const notes = readServerNotes(store);
  const others = distinct([...(await readKnownNames([], store)), ...notes.keys()]).filter(
    (one) => one !== server,
  );
  for (const name of names) {
    const sharing = others.filter((other) => termsOf(other, notes).includes(toTerm(name)));
    if (sharing.length > 0)
      warn(
        `"${name}" also means ${listOf(sharing)}. If that has the same tools as ${server}, a request that says "${name}" now points to neither. To take the names of ${server} back, give --clear.`,
      );
  }
}

async function describe(server: string | undefined, options: DescribeOptions): Promise<void> {
  const store = storeDir(options.store);
  if (options.name || options.purpose !== undefined || options.clear) {
    if (!server)
      throw new UserError('Name the server first, as in `mcp-attrib describe db-2 --name staging`.');
    const earlier = readServerNotes(store).get(server);
    const note = amend(earlier, options);
    if (!earlier && !options.force) await checkServer(server, store);
    saveServerNote(store, server, note);
    if (options.name) await warnOfSharedNames(server, options.name, store);
    // A call keeps only the words that were known when it was imported, so the next command reads the transcripts again.
    if (options.name)
      await withImportLock(store, (imports) => saveImports(store, { ...imports, stamps: {} }));
  }
  const notes = readServerNotes(store);
  const servers = server ? [server] : [...notes.keys()];
  if (options.json)
    return printJson(
      servers.map((name) => {
        const note = notes.get(name);
        return { server_name: name, names: note?.names ?? [], purpose: note?.purpose ?? null };
      }),
    );
  if (servers.length === 0)
    return say('No server is described yet. `mcp-attrib describe --help` has examples.');
  for (const name of servers) await say(inWords(name, notes.get(name)));
}

export const command = defineCommand('describe', 'give a server other names, and say what it is for', [
  'describe db-2 --name staging --name "the copy"',
  'describe slack-2 --purpose "The makerspace, not work"',
  'describe',
])
  .argument('[server]', 'without one, all that you have described are listed')
  .option('--name <name>', 'another name that you use for it in requests (repeatable)', collect)
  .option('--purpose <text>', 'one line on what it is for, which the judge reads')
  .option('--clear', 'forget its earlier names and purpose')
  .option('--force', FORCE_HELP)
  .option('--json', 'print JSON')
  .option('--store <dir>', STORE_HELP)
  .action(describe);
