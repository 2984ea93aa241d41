import type { WrapOptions } from '../options.ts';

export async function relayRemote(_options: WrapOptions): Promise<void> {
  throw new Error('--url is not built yet');
}
