import { appendFileSync, closeSync, openSync, rmSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitLines } from '../../../src/base/lines.ts';
import { readPieces } from '../../../src/capture/transcripts/files/document.ts';
import { refreshImports } from '../../../src/capture/transcripts/refresh.ts';
import { importSources } from '../../../src/capture/transcripts/run.ts';
import { parseCallRecord } from '../../../src/model/call.ts';
import { keyFile } from '../../../src/store/hash-key.ts';
import * as samples from './samples.ts';
import { importing, jsonl } from './support.ts';

const box = importing();
const RECORDS = [
  ...[samples.claudeCode, samples.codex, samples.gemini, samples.copilot, samples.cursor, samples.plain].map(
    (make) => make(),
  ),
  ...[samples.qwen, samples.vscode, samples.clineTask].map((make) => make()),
  ...[samples.opencode, samples.responses, samples.geminiDocument, samples.cline].map((make) => [make()]),
  ...[samples.continueCli, samples.continueEditor, samples.vscodeDocument].map((make) => [make()]),
];
// Each run is a whole import, so these take a third as many as the cheap properties.
const fewer = { numRuns: Math.ceil(fc.readConfigureGlobal().numRuns / 3) };

async function importAnew(content) {
  rmSync(box.store, { recursive: true, force: true });
  // The id of a call or a conversation that has none of its own depends on the store's key.
  box.write(keyFile(box.store), 'a fixed key');
  const path = box.write('transcript', content);
  const again = () => importSources(box.store, [{ path, cwd: box.cwd }]);
  return { path, again, summary: await again() };
}

const slotsOf = (value) =>
  typeof value === 'object' && value
    ? Object.keys(value).flatMap((key) => [[value, key], ...slotsOf(value[key])])
    : [];

async function expectSoundImport(content) {
  const { again, summary } = await importAnew(content);
  for (const { reason } of summary.unread_files) expect(reason).not.toContain('cannot be read');
  const lines = box.logged('imported');
  for (const line of lines) {
    expect(parseCallRecord(line)).toEqual(line);
    expect(Date.parse(line.ts)).toBeGreaterThan(0);
    expect(Buffer.byteLength(JSON.stringify(line))).toBeLessThan(4096);
  }
  await again();
  expect(box.logged('imported')).toEqual(lines);
}

test('any value in any field gives valid records, once', async () => {
  const odd = fc.constantFrom('__proto__', 'mcp__', 'mcp____', 'REDACTED', '\0', 'x'.repeat(5000), 1e300, {
    toString: 1,
  });
  const edits = fc.array(fc.tuple(fc.nat(), fc.oneof(odd, fc.jsonValue({ maxDepth: 2 }))), { maxLength: 8 });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...RECORDS), edits, async (sample, changes) => {
      const records = JSON.parse(JSON.stringify(sample));
      const slots = slotsOf(records);
      for (const [index, value] of changes) {
        const [holder, key] = slots[index % slots.length];
        holder[key] = value;
      }
      await expectSoundImport(jsonl(records));
    }),
    fewer,
  );
});

test('damaged bytes give valid records, once', async () => {
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(40), fc.uint8Array({ maxLength: 4 })), { maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...Object.values(samples.texts())), damage, async (text, cuts) => {
      const damaged = cuts.reduce((bytes, [index, length, junk]) => {
        const at = index % bytes.length;
        return Buffer.concat([bytes.subarray(0, at), junk, bytes.subarray(at + length)]);
      }, Buffer.from(text));
      await expectSoundImport(damaged);
    }),
    fewer,
  );
});

test('a file that grows in arbitrary steps gives the calls of the whole file', async () => {
  // A name can be explained by a later record, which only a whole import goes back for.
  const essence = () =>
    box.imported().map(({ id, outcome, session, args_summary, prompt }) => ({
      id,
      outcome,
      session,
      args_summary,
      prompt: prompt?.at.split(':')[1],
    }));
  // These two name their conversation only at their end, and no client writes them a piece at a time.
  const { 'gemini-document': _, 'vscode-document': __, ...texts } = samples.texts();
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...Object.values(texts)),
      fc.array(fc.nat(), { maxLength: 4 }),
      async (text, cuts) => {
        await importAnew(text);
        const whole = essence();
        const { path } = await importAnew('');
        let from = 0;
        for (const to of [...cuts.map((cut) => cut % text.length).sort((a, b) => a - b), text.length]) {
          appendFileSync(path, text.slice(from, to));
          await refreshImports(box.store);
          from = to;
        }
        expect(essence()).toEqual(whole);
      },
    ),
    fewer,
  );
});

test('lines come out the same however their bytes arrive', () => {
  const line = fc.string({ unit: 'grapheme' }).filter((text) => !text.includes('\n'));
  fc.assert(
    fc.property(fc.array(line), fc.integer({ min: 1, max: 9 }), (lines, step) => {
      const bytes = Buffer.from(lines.map((text) => `${text}\n`).join(''));
      const chunks = Array.from({ length: Math.ceil(bytes.length / step) }, (_, n) =>
        bytes.subarray(n * step, (n + 1) * step),
      );
      const read = [...splitLines(chunks, 1 << 20)];
      expect(read.map(({ text }) => text)).toEqual(lines);
      expect(read.map(({ at, next }) => bytes.toString('utf8', at, next - 1))).toEqual(lines);
    }),
  );
});

test("a document's pieces are its frame and its messages, whatever their text", () => {
  const message = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 }));
  fc.assert(
    fc.property(fc.array(message, { maxLength: 4 }), message, fc.nat(2), (messages, other, indent) => {
      const fd = openSync(
        box.write('document', JSON.stringify({ before: other, messages, after: [other] }, null, indent)),
        'r',
      );
      const pieces = [...readPieces(fd)].map(({ text }) => JSON.parse(text));
      closeSync(fd);
      expect(JSON.stringify(pieces)).toBe(
        JSON.stringify([{ before: other, messages: [], after: [other] }, ...messages]),
      );
    }),
  );
});
