// Runs before every test file, so that no test can reach the real home or a real client's files.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll } from 'vitest';

const home = realpathSync(mkdtempSync(join(tmpdir(), 'mcp-attrib-test-')));
const clientHomes =
  /^(XDG_|CLAUDE|CODEX_|COPILOT_|GEMINI_|OPENCODE_|CLINE_|CONTINUE_|QWEN_|GOOSE_|MCP_ATTRIB_(?!TEST_|DATA$)|(LOCAL)?APPDATA$)/;
for (const name of Object.keys(process.env)) if (clientHomes.test(name)) delete process.env[name];
Object.assign(process.env, { HOME: home, USERPROFILE: home, TZ: 'UTC', NO_COLOR: '1' });
process.chdir(home);

fc.configureGlobal({
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: Number(process.env.FUZZ_RUNS ?? 200),
});

afterAll(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
