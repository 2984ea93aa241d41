import { resolve } from 'node:path';

if (!process.env.MCP_ATTRIB_DATA) {
  throw new Error(
    'These tests read public data that is not in the repository. Set MCP_ATTRIB_DATA to its folder.',
  );
}

export const publicData = resolve(import.meta.dirname, '../..', process.env.MCP_ATTRIB_DATA);
