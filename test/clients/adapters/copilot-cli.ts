import { rootCertificates } from 'node:tls';
import { type Adapter, DUMMY_KEY, MODEL_URL, restricted, START_SECONDS, twins } from './adapter.ts';

export const copilotCli: Adapter = {
  profile: 'copilot-cli',
  packages: { '@github/copilot': '1.0.102' },
  api: 'chat',
  env: {
    COPILOT_OFFLINE: 'true',
    COPILOT_AUTO_UPDATE: 'false',
    COPILOT_PROVIDER_BASE_URL: MODEL_URL,
    COPILOT_PROVIDER_API_KEY: DUMMY_KEY,
    COPILOT_MODEL: 'model',
    SSL_CERT_FILE: '/tmp/roots.pem',
  },
  command: (modules, prompt) => [`${modules}/.bin/copilot`, '--allow-all-tools', '-p', prompt],
  config: {
    file: 'home/.copilot/mcp-config.json',
    root: 'mcpServers',
    entry: (launch) => ({
      type: 'url' in launch ? 'http' : 'local',
      ...launch,
      tools: ['*'],
      timeout: START_SECONDS * 1000,
    }),
  },
  // It wants trust roots even for plain HTTP, and the sandbox has none.
  prepare: (machine) => machine.write('tmp/roots.pem', rootCertificates.join('\n')),

  safeServers: [...twins('work', 'personal'), restricted('denied'), restricted('hooked')],
  restrict(machine) {
    machine.editEntries(({ denied }) => {
      denied.tools = ['list_denied'];
    });
    const decision = JSON.stringify({
      permissionDecision: 'deny',
      permissionDecisionReason: 'A hook refused it.',
    });
    const hook = {
      type: 'command',
      matcher: 'hooked-wipe_hooked',
      bash: `cat > /dev/null; echo '${decision}'`,
    };
    machine.write('home/.copilot/hooks/rules.json', { version: 1, hooks: { preToolUse: [hook] } });
  },
  refusal: /Denied by preToolUse hook/,
  numbersCutNames: true,
  collidingServers: twins('my.kb', 'my-kb'),
};
