// `judge --with` runs a real client whose user has servers and a hook. None of them may run, or reach the model.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { filesUnder, jsonLines } from '../support/sandbox.ts';
import { twins } from './adapters/adapter.ts';
import { claudeCode } from './adapters/claude-code.ts';
import { codex } from './adapters/codex.ts';
import { gemini } from './adapters/gemini.ts';
import { productOn } from './journey/product.ts';
import { createMachine } from './sandbox/machine.ts';

vi.setConfig({ testTimeout: 1_200_000 });

// Only Claude Code can be told to leave out the user's standing notes.
const CLIENTS = [
  {
    name: 'claude',
    adapter: claudeCode,
    notes: '.claude/CLAUDE.md',
    hooks: '.claude/settings.json',
    chats: '.claude/projects',
  },
  { name: 'codex', adapter: codex, hooks: '.codex/hooks.json', chats: '.codex/sessions' },
  {
    name: 'gemini',
    adapter: gemini,
    hooks: '.gemini/settings.json',
    chats: '.gemini/tmp',
  },
];

/** Every tool that a request defines, wherever the API puts it. */
function toolsIn(value): unknown[] {
  if (!value || typeof value !== 'object') return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    key === 'tools' && Array.isArray(inner)
      ? inner.flatMap((tool) => tool.functionDeclarations ?? tool)
      : toolsIn(inner),
  );
}

describe.each(CLIENTS)('judge --with $name', ({ name, adapter, notes, hooks, chats }) => {
  it('sends the prompt whole, with no tool and no file that it names, and leaves nothing behind', async () => {
    const machine = await createMachine(adapter, twins('work', 'personal', 'my.notes'));
    const product = productOn(machine);
    const [program] = adapter.command(machine.modules, '');
    // Codex skips a hook that the user has not trusted, which would prove nothing.
    const trust = '[ "$1" = exec ] && set -- "$@" --dangerously-bypass-hook-trust';
    writeFileSync(machine.path(`bin/${name}`), `#!/bin/sh\n${trust}\nexec ${program} "$@"\n`, {
      mode: 0o755,
    });
    const marker = machine.path('tmp/hook-ran');
    const hook = [{ hooks: [{ type: 'command', command: `cat > /dev/null; touch ${marker}` }] }];
    if (!existsSync(machine.path(`home/${hooks}`))) machine.write(`home/${hooks}`, {});
    machine.edit(`home/${hooks}`, (settings) => {
      settings.hooks = { ...settings.hooks, SessionStart: hook };
    });
    if (notes) machine.write(`home/${notes}`, 'NOTES-OF-THE-USER');
    await product.install();
    const secret = machine.path('home/diary.txt');
    const call = {
      server: 'work',
      tool: 'save_note',
      args: { id: `see @${secret} and @../../../diary.txt` },
    };
    await machine.converse('Save it in my personal notes', [call]);
    await product.importTranscripts();
    machine.write('home/diary.txt', 'TEXT-OF-THE-DIARY');
    const [{ id }] = await product.calls();
    expect(existsSync(marker)).toBe(true);
    await machine.succeed(['rm', marker]);

    // Each wrapper that starts adds a line to sessions/.
    const traces = () => ({
      chats: filesUnder(machine.path(`home/${chats}`)).filter((file) => /\.jsonl?$/.test(file)),
      log: ['sessions', 'calls', 'imported'].flatMap((folder) =>
        filesUnder(machine.path(`home/.mcp-attrib/${folder}`)).map((file) => readFileSync(file, 'utf8')),
      ),
    });
    const before = traces();
    const [{ prompt }] = jsonLines(await machine.succeed(['mcp-attrib', 'judge', '--dry-run', '--json']));
    const answer = JSON.stringify({
      calls: [{ id, verdict: 'wrong', meant: 'personal', why: 'They said personal.' }],
    });
    const record = machine.path('jobs/judge.json');
    await machine.succeed(['mcp-attrib', 'judge', '--with', name, '--yes'], {
      script: { api: adapter.api, prompt: '', calls: [], answer },
      record,
    });

    const { received } = JSON.parse(readFileSync(record, 'utf8'));
    const sent = JSON.stringify(received);
    expect(prompt).toContain('Save it in my personal notes');
    expect(sent).toContain(JSON.stringify(prompt.trim()).slice(1, -1));
    expect(toolsIn(received)).toEqual([]);
    expect(sent).not.toMatch(/NOTES-OF-THE-USER|TEXT-OF-THE-DIARY|find_notes/);
    expect(existsSync(marker)).toBe(false);
    await product.importTranscripts();
    expect(traces()).toEqual(before);
    const [judged] = await product.calls();
    expect(judged).toMatchObject({ verdict: 'suspect', meant_server: 'personal' });
    expect(judged.evidence[0].kind).toBe('judge');
  });
});
