// Draws the picture in docs/architecture.md from the imports in src/. With --check it only fails if that is outdated.
import { readFileSync, writeFileSync } from 'node:fs';
import { cruise } from 'dependency-cruiser';

const PAGE = 'docs/architecture.md';

const { output } = await cruise(['src'], { tsPreCompilationDeps: true, includeOnly: '^src/' });
const folderName = (file) => file.split('/')[1];
const imports = new Map();
for (const { source, dependencies } of output.modules) {
  const folders = imports.get(folderName(source)) ?? new Set();
  for (const { resolved } of dependencies) folders.add(folderName(resolved));
  folders.delete(folderName(source));
  imports.set(folderName(source), folders);
}

// An arrow that follows from two others is left out, since all of them together hide the layers.
const reaches = (from, to) => [...imports.get(from)].some((next) => next === to || reaches(next, to));
const arrows = [...imports].flatMap(([from, folders]) =>
  [...folders]
    .filter((to) => ![...folders].some((other) => reaches(other, to)))
    .map((to) => `  ${from} --> ${to}`),
);

const page = readFileSync(PAGE, 'utf8');
const drawn = page.replace(/(?<=```mermaid\n)[^`]*/, `flowchart TD\n${arrows.sort().join('\n')}\n`);
if (!process.argv.includes('--check')) writeFileSync(PAGE, drawn);
else if (drawn !== page) {
  console.error(`The picture in ${PAGE} is outdated. Run: npm run format`);
  process.exit(1);
}
