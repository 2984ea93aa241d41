// Whether two servers offer the same tool, where a connector, gateway or plugin has put its own name before it.
import { memoizeByName } from '../base/cache.ts';
import { rivalKey } from './collision.ts';

/** A gateway sets the name of the server behind it apart, as in `github__create_issue` or `github.create_issue`. */
const NAMESPACE = /^.*(?:__|--|[.:/])(?=\w+[_-]\w|[a-z]+[A-Z])|^.*__/;

const partsOf = memoizeByName((name) =>
  name
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^\p{L}\d]+/u),
);

export interface ServerTool {
  server: string;
  tool: string;
}

/** The keys of a tool's name: whole, without a namespace, and without leading words of either server's name. */
function keysOf({ server, tool }: ServerTool, otherServer: string): string[] {
  const [own, other] = [rivalKey(server), rivalKey(otherServer)];
  const keys = [rivalKey(tool)];
  const bare = tool.replace(NAMESPACE, '');
  if (bare !== tool && bare !== '') keys.push(rivalKey(bare));
  const words = partsOf(bare);
  const names = [...partsOf(server), ...partsOf(otherServer), own, other];
  for (let taken = 1; taken < words.length; taken++) {
    const [prefix, rest] = [words.slice(0, taken).join(''), words.slice(taken)];
    const isName = names.includes(prefix) || words.slice(0, taken).every((word) => names.includes(word));
    // `brave_search` and `slack_search` share only a verb. With `notion-search` on another Notion, it is the tool.
    if (isName && (rest.length > 1 || other.includes(prefix))) keys.push(rest.join(''));
  }
  return keys;
}

const lastWordOf = memoizeByName((tool) => partsOf(tool).at(-1) ?? '');

export function isSameTool(a: ServerTool, b: ServerTool): boolean {
  // Every key keeps the end of its name, so this quickly rules out nearly all pairs.
  const [one, other] = [lastWordOf(a.tool), lastWordOf(b.tool)];
  if (!one.endsWith(other) && !other.endsWith(one)) return false;
  const theirs = keysOf(b, a.server);
  return keysOf(a, b.server).some((key) => theirs.includes(key));
}
