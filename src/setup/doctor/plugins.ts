// The servers of plugins, extensions and connectors. No wrapper can log them, so they depend on a hook.

import type { PluginServer } from '../../configs/plugins/index.ts';
import { type ConfigSelection, commandFor, unwrapCommandFor } from '../../configs/selection.ts';
import type { Check } from './check.ts';
import { commandToHook, HOOK_MESSAGES, hookStateOf, seenBy } from './hooks.ts';

function checkPluginServer(server: PluginServer, selection: ConfigSelection): Check {
  const { options } = selection;
  const { name, source, provider, hiddenBy, revealedBy } = server;
  const about = { place: source, subject: name, seen_by: seenBy(server, selection) };
  const origin = provider.kind === 'connector' ? 'a connector' : `from the ${provider.kind} ${provider.name}`;
  if (hiddenBy)
    return {
      ...about,
      status: 'ok',
      message: `${origin}, and left out in favour of ${hiddenBy.name} in ${hiddenBy.source}`,
    };
  if (revealedBy) {
    return {
      ...about,
      status: 'problem',
      message: `${origin}, and the same server as ${revealedBy.name}. The client left it out until ${revealedBy.name} was wrapped. It now offers its tools under names that your rules may not cover`,
      fix: `Turn the ${provider.kind} off, or run: ${unwrapCommandFor(revealedBy, options)}`,
    };
  }
  const hookState = hookStateOf(server, selection);
  if (hookState) {
    const { status, message } = HOOK_MESSAGES[hookState];
    return { ...about, status, message: `${origin}, and ${message}` };
  }
  const hooking = commandToHook(server, selection);
  return {
    ...about,
    status: 'note',
    message: `${origin}, so it cannot be wrapped`,
    fix: hooking
      ? `To log its calls through a hook, run: ${hooking}`
      : `To log its calls from the client's transcripts, run: ${commandFor({ store: options.store }, 'import')}`,
  };
}

export const pluginChecks = (selection: ConfigSelection) =>
  selection.pluginServers.map((server) => checkPluginServer(server, selection));
