// Servers that come from plugins, extensions and connectors: shown and judged, and never wrapped.
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { entry, paste, read, scanned } from './support.ts';

const scan = (box) => scanned(box.run(['scan', '--json']));
const checks = (box) => JSON.parse(box.run(['doctor', '--json']).stdout).checks;
const mcpServers = { extra: entry(['lookup']) };

function addClaudePlugin(box, servers = mcpServers, enabled = true) {
  const installPath = dirname(
    box.write('.claude/plugins/cache/lab/kit/1.0.0/.mcp.json', { mcpServers: servers }),
  );
  box.write('.claude/plugins/installed_plugins.json', {
    version: 2,
    plugins: { 'kit@lab': [{ scope: 'user', installPath }] },
  });
  box.write('.claude/settings.json', { enabledPlugins: { 'kit@lab': enabled } });
}

function addCodexPlugin(box) {
  box.write('.codex/plugins/cache/lab/kit/1.0.0/.codex-plugin/plugin.json', { mcpServers: './servers.json' });
  box.write('.codex/plugins/cache/lab/kit/1.0.0/servers.json', { mcpServers });
  box.write('.codex/config.toml', '[plugins."kit@lab"]\nenabled = true\n');
}

function linkGeminiExtension(box) {
  const source = dirname(box.write('kit/gemini-extension.json', { name: 'kit', mcpServers }));
  box.write('.gemini/extensions/kit/.gemini-extension-install.json', { type: 'link', source });
}

const addDesktopExtension = (box) =>
  box.write('.config/Claude/Claude Extensions/local.kit/manifest.json', { name: 'kit' });
const addConnector = (box) => box.write('.claude.json', { claudeAiMcpEverConnected: ['claude.ai Mail'] });

test.each([
  ['plugin:kit:extra', 'plugin', 1, addClaudePlugin],
  ['extra', 'plugin', 1, addCodexPlugin],
  ['extra', 'extension', 1, linkGeminiExtension],
  ['kit', 'extension', null, addDesktopExtension],
  ['claude.ai Mail', 'connector', null, addConnector],
])('%s (%s) is shown, and fails nothing', (name, kind, tools, add) => {
  const box = sandbox();
  add(box);
  expect(scan(box)).toMatchObject({
    status: 0,
    findings: [],
    servers: [{ name, tools, provider: { kind } }],
  });
  expect(checks(box).find(({ subject }) => subject === name)).toMatchObject({ status: 'note' });
  expect(box.run(['scan']).stdout.includes('No names collide.')).toBe(tools !== null);
});

test('a plugin or extension that is turned off is not started', () => {
  const box = sandbox();
  addClaudePlugin(box, mcpServers, false);
  linkGeminiExtension(box);
  box.write('.gemini/extensions/extension-enablement.json', { kit: { overrides: [`!${box.home}/*`] } });
  box.write('.claude.json', {});
  expect(scan(box).servers).toEqual([]);
});

test("a collision with an extension's server is cured on the server that can be wrapped", () => {
  const box = sandbox();
  const manifest = box.write('.gemini/extensions/kit/gemini-extension.json', {
    name: 'kit',
    mcpServers: { a: entry(['b_c']) },
  });
  const before = read(manifest);
  box.write('.gemini/settings.json', { mcpServers: { a_b: entry(['c']) } });
  const [{ fix }] = scan(box).of('collision');
  const [, tool_prefix] = /^Set "tool_prefix" to "(\w+)" for a_b, then/.exec(fix);
  box.write('.gemini/settings.json', { mcpServers: { a_b: entry(['c'], { tool_prefix }) } });
  paste(box, fix);
  expect([scan(box).status, read(manifest)]).toEqual([0, before]);
});

test("doctor finds a plugin's copy that a wrapper has brought to light, and its fix hides it again", () => {
  const box = sandbox();
  box.write('.claude.json', { mcpServers });
  box.run(['install', '--yes']);
  addClaudePlugin(box);
  const problems = () => checks(box).filter(({ status }) => status === 'problem');
  expect(problems()).toMatchObject([{ subject: 'plugin:kit:extra' }]);
  paste(box, problems()[0].fix);
  expect(problems()).toEqual([]);
  expect(scan(box).servers[1].note).toContain('leaves it out');
});
