// Which of its own environment variables a client hands on to the servers that it starts.
import { wordSet } from '../../base/words.ts';

/** Whether a server gets this variable without its entry asking for it. */
export type Inheritance = (name: string, value: string) => boolean;

// What the MCP SDKs pass on by default. On Windows, nothing starts without the last few.
const BASIC = wordSet(`HOME LOGNAME PATH SHELL TERM USER APPDATA HOMEDRIVE HOMEPATH LOCALAPPDATA
  PROCESSOR_ARCHITECTURE PROGRAMFILES SYSTEMDRIVE SYSTEMROOT TEMP USERNAME USERPROFILE COMSPEC PATHEXT`);

export const everything: Inheritance = () => true;

/** The basic variables, and those that `more` names. */
export function basics(more = ''): Inheritance {
  const extra = wordSet(more);
  return (name) => BASIC.has(name.toUpperCase()) || extra.has(name.toUpperCase());
}
