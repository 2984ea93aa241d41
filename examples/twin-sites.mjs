// A user whose agent can edit two copies of a website, each through the real filesystem server.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { realServer } from './tour/stage.mjs';

export function writeTwinSites(home) {
  const mcpServers = {};
  for (const name of ['site-staging', 'site-prod']) {
    mkdirSync(join(home, name));
    writeFileSync(join(home, name, 'index.html'), '<h1>Shop</h1>\n');
    mcpServers[name] = realServer('filesystem', [join(home, name)]);
  }
  writeFileSync(join(home, '.claude.json'), JSON.stringify({ mcpServers }, null, 2));
}

// Each of these is a request, and the server, tool and arguments with which the model answers it.
export const ordinaryWork = [
  ['What is on staging?', 'site-staging', 'list_directory', { path: '.' }],
  ['Show me the home page on staging.', 'site-staging', 'read_text_file', { path: 'index.html' }],
  ['And the one in production?', 'site-prod', 'read_text_file', { path: 'index.html' }],
];

export const addPage = (topic, server) => [
  `Try a ${topic} page on staging.`,
  server,
  'write_file',
  { path: `${topic}.html`, content: `<h1>${topic}</h1>\n` },
];
