// Follows a page of the manual as a reader would. Each `console` block is run in a shell, and must print what it shows.
import { spawnSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect } from 'vitest';
import { startAgent } from '../../examples/scripted-agent.mjs';
import { cli, root, sandbox } from '../support/sandbox.ts';

/** Ids, times and durations differ in every run. */
const ID = /\b[0-3][a-z0-9]{12}(?:-\d+)?\b/g;
const VARYING = [
  [ID, 'ID'],
  [/\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d[\d:.]*Z?)?/g, 'TIME'],
  [/[\d.]+ m?s\b/g, 'DURATION'],
];

/** The widths of columns and the wrapping of lines vary with them, so all white space counts as one space. */
const steady = (text) =>
  VARYING.reduce(
    (result, [pattern, word]) => result.replace(pattern, word),
    text.replace(/\s+/g, ' '),
  ).trim();

/** A line that holds only `…` stands for any output that the page leaves out. */
function patternOf(shown) {
  const parts = shown.split(/^ *…$/m).map((part) => steady(part).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return new RegExp(`^${parts.join('.*')}$`);
}

export function openPage(path) {
  const box = sandbox();
  const shim = box.write('bin/mcp-attrib', `#!/bin/sh\nexec '${process.execPath}' '${cli}' "$@"\n`);
  chmodSync(shim, 0o755);
  const env = {
    ...box.env,
    PATH: [dirname(shim), join(root, 'node_modules/.bin'), box.env.PATH].join(delimiter),
  };
  const blocks = [...readFileSync(join(root, path), 'utf8').matchAll(/^```(\w+)\n(.*?)^```/gms)];
  const [sessions, exchanges] = ['console', 'text'].map((kind) =>
    blocks.filter(([, language]) => language === kind).map(([, , text]) => text),
  );
  // A reader pastes the id that their own run printed, where the page has the one of its run.
  const realIds = new Map();
  let status = 0;

  function run(command, shown) {
    const pasted = command.replace(ID, (id) => realIds.get(id)).replace('$?', status);
    const result = spawnSync('/bin/sh', ['-c', `exec 2>&1; ${pasted}`], {
      cwd: box.cwd,
      env,
      input: 'y\n',
      encoding: 'utf8',
    });
    status = result.status;
    const printed = result.stdout.replaceAll(box.home, '/home/me');
    if (!patternOf(shown).test(steady(printed))) expect.soft(printed, command).toBe(shown);
    const printedIds = printed.match(ID) ?? [];
    for (const [at, id] of (shown.match(ID) ?? []).entries()) realIds.set(id, printedIds[at]);
  }

  return {
    box: { ...box, env },
    /** The text of the page's first block in this language. */
    source: (language) => blocks.find((block) => block[1] === language)[2],

    /** Runs the next `console` blocks. A command may fail only if `echo $?` follows it. */
    follow(count = 1) {
      expect(sessions.length).toBeGreaterThanOrEqual(count);
      const steps = [
        ...sessions
          .splice(0, count)
          .join('')
          .matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm),
      ];
      for (const [at, [, command, shown]] of steps.entries()) {
        run(command, shown);
        if (steps[at + 1]?.[1] !== 'echo $?') expect.soft(status, command).toBe(0);
      }
    },

    /** Has the agent take these requests in one conversation. Returns the exchanges. */
    async converse(...requests) {
      const agent = await startAgent({ cwd: box.cwd, env });
      const lines = [];
      for (const request of requests) lines.push(await agent.request(...request));
      await agent.close();
      return lines;
    },

    /** The page's next `text` block must show these exchanges. */
    shows: (...lines) => expect.soft(steady(exchanges.shift())).toBe(steady(lines.join('\n'))),

    /** A block that is added to the page must not go untried. */
    end: () => expect([...sessions, ...exchanges]).toEqual([]),
  };
}
