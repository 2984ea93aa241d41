import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const NOTICE_FILE = /^(?:licen[cs]e|notice|copying)/i;

function readNotice(folder) {
  const read = (file) => readFileSync(join(folder, file), 'utf8').trim();
  const { name, version } = JSON.parse(read('package.json'));
  const files = readdirSync(folder).filter((file) => NOTICE_FILE.test(file));
  if (files.length === 0) throw new Error(`${name} has no licence file, so it cannot be bundled.`);
  return `# ${name} ${version}\n\n${files.map(read).join('\n\n')}\n`;
}

/** The licence of every package that one of these files belongs to, as Markdown. Paths are relative to `root`. */
export function readLicenceNotices(root, files) {
  const folders = new Set(files.flatMap((file) => PACKAGE_FOLDER.exec(file) ?? []));
  return [...folders]
    .map((folder) => readNotice(join(root, folder)))
    .sort()
    .join('\n');
}
