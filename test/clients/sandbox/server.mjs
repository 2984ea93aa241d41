// The mock server, described by a file. With the tools' names in its arguments, `install` would take the config
// for a file that mentions them.
import { readFileSync } from 'node:fs';

process.argv[2] = readFileSync(process.argv[2], 'utf8');
if (process.env.SERVER_TOKEN !== JSON.parse(process.argv[2]).token)
  throw new Error('SERVER_TOKEN is missing');
await import('../../support/mock-server.mjs');
