import { storeDir } from './store.ts';

/** The store, if a command that is run elsewhere would have to name it. */
export const otherThanDefault = (store: string) => (store === storeDir('~/.mcp-attrib') ? undefined : store);
