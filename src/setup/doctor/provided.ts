// The servers of plugins, extensions and connectors. No wrapper can log them, and `doctor` must not hide that.
import { shellWord } from '../../base/printable.ts';
import type { ProvidedServer } from '../../configs/provided/index.ts';
import { type ConfigSelection, commandFor } from '../../configs/selection.ts';
import type { Check } from './check.ts';

function checkProvided(server: ProvidedServer, { options }: ConfigSelection): Check {
  const { name, source, provider, hiddenBy, revealedBy } = server;
  const about = { place: source, subject: name };
  const origin = provider.kind === 'connector' ? 'a connector' : `from the ${provider.kind} ${provider.name}`;
  if (hiddenBy)
    return {
      ...about,
      status: 'ok',
      message: `${origin}, and left out in favour of ${hiddenBy.name} in ${hiddenBy.source}`,
    };
  if (revealedBy) {
    const unwrap = commandFor(
      { ...options, config: [revealedBy.source] },
      `uninstall --server ${shellWord(revealedBy.name)}`,
    );
    return {
      ...about,
      status: 'problem',
      message: `${origin}, and the same server as ${revealedBy.name}. The client left it out until ${revealedBy.name} was wrapped. It now offers its tools under names that your rules may not cover`,
      fix: `Turn the ${provider.kind} off, or run: ${unwrap}`,
    };
  }
  return {
    ...about,
    status: 'note',
    message: `${origin}, so it cannot be wrapped`,
    fix: `To log its calls from the client's transcripts, run: ${commandFor({ store: options.store }, 'import')}`,
  };
}

export const providedChecks = (selection: ConfigSelection) =>
  selection.provided.map((server) => checkProvided(server, selection));
