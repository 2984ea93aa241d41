import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { realPath } from './files.ts';
import { shellWord } from './printable.ts';

/** The store, if a command that is run elsewhere would have to name it. */
export const otherThanDefault = (store: string) => (store === storeDir('~/.mcp-attrib') ? undefined : store);

/** What a suggested command needs in order to use this store, with a leading space. The default one needs nothing. */
export const storeOption = (store: string) =>
  realPath(store) === realPath(storeDir()) ? '' : ` --store ${shellWord(store)}`;

export const expandHome = (path: string) => path.replace(/^~(?=$|[/\\])/, () => homedir());

/** `--store`, else the environment, else the default. No shell expands a `~` in a client's config. */
export function storeDir(option?: string): string {
  const dir = option || process.env.MCP_ATTRIB_STORE || join(homedir(), '.mcp-attrib');
  return resolve(expandHome(dir));
}
