// Where Node 20's SQLite had to be compiled, the compiler leaves 15 MB of its working files beside the binary.
import { rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

try {
  const driver = dirname(createRequire(import.meta.url).resolve('better-sqlite3-node20/package.json'));
  for (const name of ['obj', 'obj.target', 'sqlite3.a'])
    rmSync(join(driver, 'build/Release', name), { recursive: true, force: true });
} catch {
  // The driver is optional, and saving space is no reason to fail an install.
}
