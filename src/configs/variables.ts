import { homedir } from 'node:os';
import { basename, sep } from 'node:path';
import type { VariableSyntax } from '../model/clients/client.ts';

const PATTERNS: Record<VariableSyntax, string> = {
  $V: String.raw`\$([A-Za-z_]\w*)`,
  '${V}': String.raw`\$\{([A-Za-z_]\w*)(?::-([^{}]*))?\}`,
  '${env:V}': String.raw`\$\{env:(\w+)\}`,
  '{env:V}': String.raw`\{env:(\w+)\}`,
  '${workspaceFolder}': String.raw`\$\{(workspaceFolder|workspaceFolderBasename|userHome|pathSeparator|/)\}`,
};

/** Fills in what the client would. What only the client knows, such as `${input:token}`, stays as it is. */
export function expander(syntaxes: VariableSyntax[] = [], project: string): (text: string) => string {
  if (syntaxes.length === 0) return (text) => text;
  const pattern = new RegExp(syntaxes.map((syntax) => PATTERNS[syntax]).join('|'), 'g');
  const builtIn: Record<string, string> = {
    workspaceFolder: project,
    workspaceFolderBasename: basename(project),
    userHome: homedir(),
    pathSeparator: sep,
    '/': sep,
  };
  return (text) =>
    text.replace(pattern, (whole, ...groups) => {
      const [name = '', fallback]: string[] = groups.slice(0, -2).filter((group) => group !== undefined);
      const value = Object.hasOwn(builtIn, name) ? builtIn[name] : process.env[name];
      return (fallback === undefined ? value : value || fallback) ?? whole;
    });
}

/** The first reference in a text that has not been filled in. */
export const referenceIn = (text: string) =>
  /\$\{[^}]{1,200}\}\}?|\{(?:env|file):[^}]{1,200}\}/.exec(text)?.[0];
