// The floor for any reader: one pass that splits every .jsonl file below a folder into lines and parses each.
import { createReadStream, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { splitLines } from './lines.mjs';

const [folder] = process.argv.slice(2);
const parse = splitLines(JSON.parse);
for (const file of readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.jsonl'))) {
  for await (const chunk of createReadStream(join(folder, file), { highWaterMark: 1 << 20 })) parse(chunk);
}
