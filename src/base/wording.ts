export const count = (n: number) => `${n}`.replace(/\B(?=(?:\d{3})+$)/g, ',');

export const plural = (n: number, noun: string, many = `${noun}s`) => `${count(n)} ${n === 1 ? noun : many}`;

/** "a, b and c", with the tail counted once there are more than `most`. */
export function listOf(names: string[], most = 6): string {
  const shown = names.length > most ? [...names.slice(0, most), `${count(names.length - most)} more`] : names;
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}` : (shown[0] ?? '');
}

/** Never rounds something to 0% or to 100%. */
export function percent(share: number): string {
  if (share > 0 && share < 0.001) return '<0.1%';
  return share < 1 && share > 0.999 ? '>99.9%' : `${Number((share * 100).toFixed(1))}%`;
}
