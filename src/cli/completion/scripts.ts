// A completion script for each shell. Each first works out which command is being typed, from the words so far.
import type { Completions, Values } from './commands.ts';

const quoted = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;
const fishQuoted = (text: string) => `'${text.replace(/['\\]/g, '\\$&')}'`;
const pathsOf = (all: Completions[]) => all.map(({ path }) => quoted(path));

/** The arms of a `case` on the command and the previous word, for the options that take a value. */
const valueArms = (all: Completions[], offer: (values: Values) => string) =>
  all.flatMap(({ path, options }) =>
    options.flatMap(({ flag, value }) =>
      value ? `    ${quoted(`${path} ${flag}`)}) ${offer(value)}; return;;` : [],
    ),
  );

function bash(all: Completions[]): string {
  // With no words to offer, `-o default` has bash complete file names.
  const offer = (values: Values) =>
    typeof values === 'string' ? ':' : `COMPREPLY=($(compgen -W ${quoted(values.join(' '))} -- "$word"))`;
  const arms = all.map(({ path, commands, options, operands }) => {
    const flags = offer(options.map(({ flag }) => flag));
    const others = offer(commands.length > 0 ? commands.map(({ name }) => name) : operands);
    return `    ${quoted(path)}) if [[ $word == -* ]]; then ${flags}; else ${others}; fi;;`;
  });
  return `_mcp_attrib() {
  local word=\${COMP_WORDS[COMP_CWORD]} previous=\${COMP_WORDS[COMP_CWORD-1]} command=mcp-attrib typed
  COMPREPLY=()
  for typed in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    case "$command $typed" in ${pathsOf(all).join('|')}) command="$command $typed";; esac
  done
  # bash splits --format=html into three words.
  if [[ $word == = ]]; then word=; elif [[ $previous == = ]]; then previous=\${COMP_WORDS[COMP_CWORD-2]}; fi
  case "$command $previous" in
${valueArms(all, offer).join('\n')}
  esac
  case $command in
${arms.join('\n')}
  esac
}
complete -o default -F _mcp_attrib mcp-attrib
`;
}

function zsh(all: Completions[]): string {
  const offer = (values: Values) =>
    typeof values === 'string'
      ? `_files${values === 'folder' ? ' -/' : ''}`
      : `compadd -- ${values.map(quoted).join(' ')}`;
  const describe = (kind: string, items: string[]) =>
    `described=(${items.map(quoted).join(' ')}); _describe ${kind} described`;
  const arms = all.map(({ path, commands, options, operands }) => {
    const flags = describe(
      'option',
      options.map(({ flag, description }) => `${flag}:${description}`),
    );
    const names = commands.map(({ name, description }) => `${name}:${description}`);
    const others = names.length > 0 ? describe('command', names) : offer(operands);
    return `    ${quoted(path)}) if [[ $PREFIX == -* ]]; then ${flags}; else ${others}; fi;;`;
  });
  return `#compdef mcp-attrib
_mcp_attrib() {
  local previous=$words[CURRENT-1] command=mcp-attrib typed described
  for typed in "\${(@)words[2,CURRENT-1]}"; do
    case "$command $typed" in ${pathsOf(all).join('|')}) command="$command $typed";; esac
  done
  if compset -P 1 '--*='; then previous=\${IPREFIX%=}; fi
  case "$command $previous" in
${valueArms(all, offer).join('\n')}
  esac
  case $command in
${arms.join('\n')}
  esac
}
# zsh runs a file in fpath as the completion itself, while a sourced one has to register it.
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then _mcp_attrib; else compdef _mcp_attrib mcp-attrib; fi
`;
}

function fish(all: Completions[]): string {
  const offer = (values: Values) =>
    values === 'file'
      ? '-F'
      : `-f -a ${fishQuoted(values === 'folder' ? '(__fish_complete_directories)' : values.join(' '))}`;
  const lines = all.flatMap(({ path, commands, options, operands }) =>
    [
      offer(operands),
      ...commands.map(({ name, description }) => `-a ${name} -d ${fishQuoted(description)}`),
      ...options.map(
        ({ flag, description, value }) =>
          `-l ${flag.replace(/^--/, '')} -d ${fishQuoted(description)}${value ? ` -r ${offer(value)}` : ''}`,
      ),
    ].map((rest) => `complete -c mcp-attrib -n '__mcp_attrib_is "${path}"' ${rest}`),
  );
  return `function __mcp_attrib_is
  set -l command mcp-attrib
  for typed in (commandline -opc)[2..-1]
    contains -- "$command $typed" ${pathsOf(all).join(' ')}; and set command "$command $typed"
  end
  test "$command" = "$argv[1]"
end
${lines.join('\n')}
`;
}

export const SCRIPTS = { bash, zsh, fish };
