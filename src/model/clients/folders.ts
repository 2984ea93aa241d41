// Folders that several clients, or several kinds of file, have in common.
import type { Machine } from './client.ts';

/** For the clients that keep to `~/.config` on macOS too. */
export const dotConfig = ({ home, appData, platform }: Machine) =>
  platform === 'darwin' ? `${home}/.config` : appData;

/** For the clients that keep to `~/.config` on every system, unless `XDG_CONFIG_HOME` moves it. */
export const xdgConfig = ({ home, env }: Machine) => env.XDG_CONFIG_HOME || `${home}/.config`;

/** VS Code's `User` folders: stable and Insiders, on this machine and as the far end of a remote session. */
export const vscodeFolders = ({ home, appData }: Machine) => [
  `${appData}/Code/User`,
  `${appData}/Code - Insiders/User`,
  `${home}/.vscode-server/data/User`,
  `${home}/.vscode-server-insiders/data/User`,
];

export const inVscodeFolders = (machine: Machine, ...paths: string[]) =>
  vscodeFolders(machine).flatMap((folder) => paths.map((path) => `${folder}/${path}`));

/** Where a project keeps the agents, hooks and prompts of GitHub Copilot. */
export const GITHUB_PATHS = [
  'agents',
  'chatmodes',
  'hooks',
  'instructions',
  'prompts',
  'skills',
  'copilot*',
].map((name) => `.github/${name}`);

/** Claude Desktop's folders. The Microsoft Store's build has one of its own. */
export const desktopFolders = ({ appData, env }: Machine) => [
  ...(env.LOCALAPPDATA ? [`${env.LOCALAPPDATA}/Packages/Claude_*/LocalCache/Roaming/Claude`] : []),
  `${appData}/Claude`,
];
