// Runs the completion scripts in the shells themselves. A shell that is not installed is skipped.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';

const isInstalled = (shell) => spawnSync(shell, ['--version']).status === 0;

/** zsh's pseudo-terminal types the line and a tab into an interactive shell, whose Ctrl-T then prints the line. */
const typeInto = (start, setUp) => `zmodload zsh/zpty
zpty shell ${start}
zpty -w shell ${JSON.stringify(`${setUp}; echo READY$((1+1))`).replaceAll('$', '\\$')}
zpty -r shell text '*READY2*'
zpty -w -n shell "$LINE"$'\\t\\x14'
zpty -r shell text '*\\[\\[*\\]\\]*'
print -r -- $text`;

const BASH = typeInto(
  'bash --norc -i',
  `source ./script; show() { printf '[%s]' "[$READLINE_LINE]"; }; bind -x '"\\C-t": show'`,
);
const ZSH = typeInto(
  'zsh -f -i',
  `autoload compinit; compinit -u -D; source ./script; show() { printf '[%s]' "[$BUFFER]" }; zle -N show; bindkey '^T' show`,
);
const lineShown = (output) => /\[\[(.*)\]\]/.exec(output)[1];

/** How each shell is asked what the last word of $LINE becomes. */
const SHELLS = {
  bash: ['zsh', BASH, lineShown],
  zsh: ['zsh', ZSH, lineShown],
  fish: ['fish', 'source ./script; complete -C "$LINE"', (output) => output.replace(/\t.*/g, '')],
};

describe.each(Object.entries(SHELLS))('%s', (shell, [driver, program, readAnswer]) => {
  test.skipIf(!isInstalled(shell) || !isInstalled(driver))(
    'completes commands, options, choices and paths',
    () => {
      const box = sandbox();
      box.write(join(box.cwd, 'script'), box.run(['completion', shell]).stdout);
      box.write(join(box.cwd, 'team/laptop.json'), '');
      for (const [line, word] of [
        ['dashb', 'dashboard'],
        ['report --fail', '--fail-on'],
        ['report --format ht', 'html'],
        ['report --format=ht', '--format=html'],
        ['report --server calls --with-a', '--with-args'],
        ['label some-id wr', 'wrong'],
        ['completion fi', 'fish'],
        ['rules prot', 'protect'],
        ['rules add --action bl', 'block'],
        ['calls --store te', 'team/'],
        ['scan --config team/la', 'team/laptop.json'],
      ]) {
        const env = { ...box.env, TERM: 'xterm', LINE: `mcp-attrib ${line}` };
        const { stdout } = spawnSync(driver, ['-c', program], {
          cwd: box.cwd,
          env,
          encoding: 'utf8',
          timeout: 20_000,
        });
        expect(readAnswer(stdout).trim().split(' ').at(-1), line).toBe(word);
      }
    },
  );
});
