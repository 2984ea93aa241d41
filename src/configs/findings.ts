// The findings that follow from the config files alone, before any server is asked for its tools.
import { type Group, groupBy } from '../base/collections.ts';
import { listOf } from '../base/wording.ts';
import type { Finding } from '../model/finding.ts';
import { type ConfigFile, entryHolders } from './config-file.ts';
import type { Path } from './document.ts';
import { lineAt, type Node, type NodeMember } from './formats/format.ts';
import type { ConfiguredServer } from './server.ts';
import { scopeRank } from './setups.ts';

const LINES_NAMED = 6;

const nodeAt = (root: Node, path: Path) =>
  path.reduce<Node | undefined>(
    (node, step) => node?.members.findLast(({ key }) => key === step)?.value,
    root,
  );

/** Keys that one file has twice, of which a client silently takes one. */
export function duplicateKeyFindings(config: ConfigFile): Finding[] {
  const root = config.format.locate(config.text);
  const repeats = (members: NodeMember[], nameOf = ({ key }: NodeMember): string | undefined => key) =>
    [...groupBy(members, nameOf)].flatMap(([name, group]): Finding[] => {
      if (name === undefined || group.length < 2) return [];
      const lines = listOf(group.slice(0, LINES_NAMED).map(({ start }) => `${lineAt(config.text, start)}`));
      const message = `${config.path} has "${name}" more than once, on lines ${lines}. A client uses only one of them.`;
      const fix = 'Rename one, merge them, or remove the one that you do not want.';
      return [{ kind: 'duplicate_key', severity: 'error', servers: [name], tools: [], message, fix }];
    });
  const inHolders = entryHolders(config.value, config.layout).flatMap(({ path }) => {
    const members = nodeAt(root, path)?.members ?? [];
    const listNames = new Map(config.entries.map(({ name, path }) => [members[Number(path.at(-1))], name]));
    return [
      ...repeats(members, (member) => member.key ?? listNames.get(member)),
      ...members.flatMap(({ key, value }) =>
        repeats(value.members).map((finding) => ({ ...finding, servers: key ? [key] : [] })),
      ),
    ];
  });
  const roots = repeats(root.members.filter(({ key }) => key === config.layout.root));
  return [...roots.map((finding) => ({ ...finding, servers: [] })), ...inHolders];
}

export function keyInSeveralScopes([first, ...others]: Group<ConfiguredServer>): Finding {
  const placeOf = (server: ConfiguredServer) =>
    server.source + (scopeRank(server) === 0 ? ` (for ${server.project})` : '');
  const isDecided = others.every((other) => scopeRank(other) > scopeRank(first));
  return {
    kind: 'duplicate_key',
    severity: 'warning',
    servers: [first.name],
    tools: [],
    message: isDecided
      ? `${first.name} in ${placeOf(first)} overrides the one in ${listOf(others.map(placeOf))}.`
      : `${first.name} is in ${listOf([first, ...others].map(placeOf))}, and a client uses only one of them.`,
    fix: 'If they are different servers, rename one. Otherwise remove one.',
  };
}

export function unknownShapeFindings({ path, unread, layout }: ConfigFile): Finding[] {
  if (unread.length === 0) return [];
  const message = `${path} seems to have servers under ${listOf(unread)}, in a shape that is not known. They were not checked.`;
  const fix = `Write each as an object with a command or a URL, directly under "${layout.root}". If the file is another client's, name that client with --client.`;
  return [{ kind: 'unknown_shape', severity: 'warning', servers: [], tools: [], message, fix }];
}
