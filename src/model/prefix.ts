/** `my-kb`, `my_kb` and `My KB` are one prefix. */
export const sanitisePrefix = (raw: string) => raw.toLowerCase().replace(/[^a-z0-9_]+/g, '_');

/** Why a prefix cannot be used, if it cannot. */
export function prefixFault(raw: string): string | undefined {
  const prefix = sanitisePrefix(raw);
  if (!/[a-z0-9]/.test(prefix)) return 'has no letter or digit';
  return /^\d/.test(prefix) ? 'starts with a digit' : undefined;
}
