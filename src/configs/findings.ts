// The findings that follow from the config files alone, before any server is asked for its tools.
import { type Group, groupBy } from '../base/collections.ts';
import { listOf } from '../base/wording.ts';
import type { Finding, Location } from '../model/finding.ts';
import { type ConfigFile, entryHolders } from './config-file.ts';
import type { Document, Path } from './document.ts';
import { lineAt, type Node, type NodeMember } from './formats/format.ts';
import type { ConfiguredServer } from './server.ts';
import { scopeRank } from './setups.ts';

const LINES_NAMED = 6;

/** The members that lead to a place in the file, as far as the file's own text has them. */
function membersTo(root: Node, path: Path): NodeMember[] {
  const [step, ...rest] = path;
  const member =
    typeof step === 'number' ? root.members[step] : root.members.findLast(({ key }) => key === step);
  return step !== undefined && member ? [member, ...membersTo(member.value, rest)] : [];
}

const roots = new WeakMap<Document, Node>();

function rootOf(document: Document): Node {
  const root = roots.get(document) ?? document.format.locate(document.text);
  roots.set(document, root);
  return root;
}

const locationAt = ({ path, text }: Document, offset = 0): Location => ({
  file: path,
  line: lineAt(text, offset),
});

const locationOf = (document: Document, path: Path) =>
  locationAt(document, membersTo(rootOf(document), path).at(-1)?.start);

/** Where a server's entry starts. For a plugin's server, whose file is not kept, that is the file's first line. */
export const entryLocation = ({ config, entry }: ConfiguredServer) => locationOf(config, entry.path);

/** Keys that one file has twice, of which a client silently takes one. */
export function duplicateKeyFindings(config: ConfigFile): Finding[] {
  const root = rootOf(config);
  const repeats = (members: NodeMember[], nameOf = ({ key }: NodeMember): string | undefined => key) =>
    [...groupBy(members, nameOf)].flatMap(([name, group]): Finding[] => {
      if (name === undefined || group.length < 2) return [];
      const lines = listOf(group.slice(0, LINES_NAMED).map(({ start }) => `${lineAt(config.text, start)}`));
      const message = `${config.path} has "${name}" more than once, on lines ${lines}. A client uses only one of them.`;
      const fix = 'Rename one, merge them, or remove the one that you do not want.';
      const locations = group.slice(0, LINES_NAMED).map(({ start }) => locationAt(config, start));
      return [
        { kind: 'duplicate_key', severity: 'error', servers: [name], tools: [], message, fix, locations },
      ];
    });
  const inHolders = entryHolders(config.value, config.layout).flatMap(({ path }) => {
    const members =
      path.length > 0 ? (membersTo(root, path)[path.length - 1]?.value.members ?? []) : root.members;
    const listNames = new Map(config.entries.map(({ name, path }) => [members[Number(path.at(-1))], name]));
    return [
      ...repeats(members, (member) => member.key ?? listNames.get(member)),
      ...members.flatMap(({ key, value }) =>
        repeats(value.members).map((finding) => ({ ...finding, servers: key ? [key] : [] })),
      ),
    ];
  });
  const atTop = repeats(root.members.filter(({ key }) => key === config.layout.root));
  return [...atTop.map((finding) => ({ ...finding, servers: [] })), ...inHolders];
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
    locations: [first, ...others].map(entryLocation),
  };
}

export function unknownShapeFindings(config: ConfigFile): Finding[] {
  const { path, unread, layout } = config;
  if (unread.length === 0) return [];
  const message = `${path} seems to have servers under ${listOf(unread)}, in a shape that is not known. They were not checked.`;
  const fix = `Write each as an object with a command or a URL, directly under "${layout.root}". If the file is another client's, name that client with --client.`;
  const locations = unread.map((place) => locationOf(config, place.split('.')));
  return [{ kind: 'unknown_shape', severity: 'warning', servers: [], tools: [], message, fix, locations }];
}
