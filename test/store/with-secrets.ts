// fixtures/store-with-secrets was written by version 0.1.0, in a home that is spelt /home/user. Never edit it.
// `calls.jsonl` is what that version listed, `ledger.sql` is its import ledger, and `late.jsonl` is a transcript of
// wire calls that it never imported. Every made-up secret starts with "madeup-".
import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { markOfThisProcess } from '../../src/base/processes.ts';
import { openSqlite } from '../../src/base/sqlite.ts';
import { readStamp } from '../../src/capture/transcripts/sources.ts';
import { filesUnder, jsonLines, root, sandbox } from '../support/sandbox.ts';

const fixture = join(root, 'test/fixtures/store-with-secrets');
const byId = (a, b) => a.id.localeCompare(b.id);

/** A home as version 0.1.0 left it: every transcript is read, and one wrapper was killed with a call open. */
export function releasedHome() {
  const box = sandbox();
  const text = (file) => readFileSync(file, 'utf8').replaceAll('/home/user', box.home);
  for (const file of filesUnder(fixture))
    box.write(relative(fixture, file).replace(/^store/, '.mcp-attrib'), text(file));

  const sources = join(box.store, 'private/import/sources.json');
  const imports = JSON.parse(text(sources));
  for (const file in imports.stamps) imports.stamps[file][0] = readStamp(file);
  box.write(sources, imports);
  const ledger = join(box.store, 'private/import/ledger.db');
  openSqlite(ledger)
    .exec(text(join(fixture, 'ledger.sql')))
    .close();
  for (const file of filesUnder(join(box.store, 'live'))) {
    const owner = { ...markOfThisProcess(), since: 1 };
    box.write(file, `${JSON.stringify({ ...JSON.parse(text(file)), owner })}\n`);
  }

  const released = jsonLines(text(join(fixture, 'calls.jsonl'))).sort(byId);
  const brief = ({ id, session, origin, tool_name }, isLabelled) => ({
    id,
    session,
    origin,
    tool_name,
    isLabelled,
  });
  return {
    ...box,
    ledger,
    transcripts: join(box.home, 'transcripts'),
    released: released.map((call) => brief(call, call.verdict === 'wrong')),
    listed: () =>
      box
        .calls()
        .sort(byId)
        .map((call) =>
          brief(
            call,
            call.evidence.some(({ kind }) => kind === 'label'),
          ),
        ),
    import(...paths) {
      const { status, stdout, stderr } = box.run(['import', '--json', ...paths]);
      if (status !== 0) throw new Error(stderr);
      return JSON.parse(stdout);
    },
  };
}
