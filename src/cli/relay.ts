// `mcp-attrib wrap`, without the libraries that the other commands load.
import { relayStdio } from '../capture/wire/stdio.ts';
import { parseWrapOptions } from '../configs/wrap-flags.ts';

export async function relay(args: string[]): Promise<void> {
  // A client that has closed our stderr must not bring the relay down.
  process.stderr.on('error', () => {});
  const options = parseWrapOptions(args);
  return options.url ? (await import('../capture/wire/remote.ts')).relayRemote(options) : relayStdio(options);
}
