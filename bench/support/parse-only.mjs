// The floor for any report: one pass that splits the store's call files into lines and parses each.
import { createReadStream, readdirSync } from 'node:fs';
import { join } from 'node:path';

const [store, linesModule] = process.argv.slice(2);
const { splitLines } = await import(linesModule);
let calls = 0;
const count = splitLines((line) => {
  calls += JSON.parse(line).v;
});
for (const file of readdirSync(join(store, 'calls'))) {
  for await (const chunk of createReadStream(join(store, 'calls', file), { highWaterMark: 1 << 20 }))
    count(chunk);
}
console.log(JSON.stringify({ calls }));
