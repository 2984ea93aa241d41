import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';

test('a Node 22 without Node-API 10 is not given the SQLite that crashes it', () => {
  const box = sandbox();
  const preload = box.write(
    'older-node.cjs',
    `Object.defineProperties(process.versions, { node: { value: '22.12.0' }, napi: { value: '9' } });
     process.on('exit', () => console.log(Object.keys(require.cache).join('\\n')));`,
  );
  const { signal, stdout } = box.run(['sync'], {
    env: { NODE_OPTIONS: `--require ${JSON.stringify(preload)}` },
  });
  expect(signal).toBeNull();
  expect(stdout).toContain('better-sqlite3-node20');
  expect(stdout).not.toMatch(/[/\\]better-sqlite3[/\\]/);
});
