import { printable } from './printable.ts';

export function warn(message: string): void {
  process.stderr.write(`mcp-attrib: ${message.split('\n').map(printable).join('\n')}\n`);
}
