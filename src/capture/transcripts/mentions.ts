const ASCII_RUN = /[!-~]+/g;
const PATH_OR_ADDRESS = /[/\\]|\w@\w/;

const escaped = (word: string) => word.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

function wholeWord(server: string): RegExp {
  const words = server
    .split(/[\s_.-]+/)
    .filter(Boolean)
    .map(escaped);
  // A dot within a word makes it a host or a file, and a hyphen makes it another name.
  return new RegExp(`(?<![\\wÀ-ɏ.]|\\w-)${words.join('[\\s_.-]')}(?![\\wÀ-ɏ]|[.-]\\w)`, 'gi');
}

/** The servers that a request names as whole words, outside paths and URLs. */
export function serversNamedIn(text: string, servers: Iterable<string>): string[] {
  let rest = text.replace(ASCII_RUN, (run) => (PATH_OR_ADDRESS.test(run) ? '/' : run));
  const named: string[] = [];
  const blanked = new Set<string>();
  // The longest goes first, so that "github work" names github-work and not github as well.
  for (const server of [...new Set(servers)].sort((a, b) => b.length - a.length)) {
    if (server.length > 200 || !/[\p{L}\d]/u.test(server)) continue;
    const pattern = wholeWord(server);
    const without = rest.replace(pattern, '/');
    const spelling = pattern.source.toLowerCase();
    if (without === rest && !blanked.has(spelling)) continue;
    named.push(server);
    blanked.add(spelling);
    rest = without;
  }
  return named.sort();
}
