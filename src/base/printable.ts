/** Escapes control and direction characters, so that a server's text cannot drive a terminal. */
export const printable = (text: string) =>
  text.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, (char) =>
    char === '\n' ? '\\n' : `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

export const posixWord = (text: string) =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

/** Double quotes suit both cmd.exe and PowerShell. Text that either would expand in them is quoted for PowerShell. */
export function windowsWord(text: string): string {
  if (/^[\w+=:./-]+$/.test(text)) return text;
  // PowerShell takes typographic quotes for plain ones.
  if (/[$`%"\u201c-\u201e]/.test(text)) return `'${text.replace(/['\u2018-\u201b]/g, '$&$&')}'`;
  // Backslashes before the closing quote would escape it.
  return `"${text.replace(/(?<!\\)\\+$/, '$&$&')}"`;
}

/** One word of a command that the user is told to run. */
export const shellWord = process.platform === 'win32' ? windowsWord : posixWord;

/** The end of such a command. An operand that starts with a dash would be taken for an option, so it goes after `--`. */
export const operandWith = (operand: string, options: string) =>
  operand.startsWith('-') ? `${options} -- ${shellWord(operand)}`.trimStart() : shellWord(operand) + options;
