// These files are real people's. No command in them is started, and no URL in them is contacted.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { configuredServers } from '../../src/configs/configured.ts';
import { parseDocument } from '../../src/configs/document.ts';
import { read, withConfig } from '../setup/support.ts';
import { publicData } from './data.ts';

const folder = join(publicData, 'configs');
const WITHOUT_SERVERS = ['opencode--2.jsonc', 'zed--2.jsonc'];
const WITH_A_KEY_TWICE = 'goose--2.yaml';

test.each(readdirSync(folder).filter((name) => name.includes('--')))(
  '%s is wrapped once and restored',
  (name) => {
    const box = withConfig(read(join(folder, name)), name);
    const servers = configuredServers({ files: [box.file] });
    expect(servers.length === 0).toBe(WITHOUT_SERVERS.includes(name));
    // A server that is named is not asked whether it needs a sign-in.
    const options = [
      '--client',
      name.split('--')[0].replace('gemini-cli', 'gemini'),
      ...servers.flatMap(({ name }) => ['--server', name]),
    ];
    const result = box.install(...options);
    if (name === WITH_A_KEY_TWICE) {
      expect([result.status, result.stderr, read(box.file)]).toEqual([
        2,
        expect.stringContaining('"pdfreader" more than once'),
        box.original,
      ]);
      return;
    }
    expect([result.status, result.stderr]).toEqual([0, '']);
    expect(configuredServers({ files: [box.file] })).toMatchObject(
      servers.map(({ name, url, headers }) => ({ name, url, headers, wrapped: true })),
    );
    const installed = read(box.file);
    box.install(...options);
    expect(read(box.file)).toBe(installed);
    expect([box.uninstall('--keep-backups').status, read(box.file)]).toEqual([0, box.original]);

    box.write(box.file, `${installed}\n`);
    box.uninstall();
    expect(parseDocument(name, read(box.file)).value).toEqual(parseDocument(name, box.original).value);
  },
);
