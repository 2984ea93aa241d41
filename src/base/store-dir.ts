import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** The store, if a command that is run elsewhere would have to name it. */
export const otherThanDefault = (store: string) => (store === storeDir('~/.mcp-attrib') ? undefined : store);

/** `--store`, else the environment, else the default. No shell expands a `~` in a client's config. */
export function storeDir(option?: string): string {
  const dir = option || process.env.MCP_ATTRIB_STORE || join(homedir(), '.mcp-attrib');
  return resolve(dir.replace(/^~(?=$|[/\\])/, () => homedir()));
}
