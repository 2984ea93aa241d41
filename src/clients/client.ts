import type { ServerInfo } from '../record/session.ts';

export interface Naming {
  /** The name that the model sees for `tool`, which already carries our prefix. */
  toolName(server: { name: string; serverInfo?: ServerInfo }, tool: string): string;
}

export interface Client {
  id: string;
  /** What it sends as `clientInfo.name`. */
  announces: string[];
  naming: Naming;
}
