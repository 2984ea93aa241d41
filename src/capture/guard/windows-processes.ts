// Lists the processes of a Windows machine. Node knows its own parent's pid, but not that parent's parent.
import { join } from 'node:path';

export interface WindowsProcess {
  parent: number;
  /** The program, in lower case and without `.exe`, and its first argument. */
  argv: string[];
}

const PATIENCE_MS = 5000;

// Both print the same four columns. `wmic` starts several times faster, but Windows 11 is dropping it.
const LISTERS = [
  ['wbem/wmic.exe', 'process', 'get', 'CommandLine,Name,ParentProcessId,ProcessId'],
  [
    'WindowsPowerShell/v1.0/powershell.exe',
    '-NoProfile',
    '-NonInteractive',
    '-Command',
    "Get-CimInstance Win32_Process | ForEach-Object { $_.CommandLine, $_.Name, $_.ParentProcessId, $_.ProcessId -join ' ' }",
  ],
];

export function parseProcesses(listing: string): Map<number, WindowsProcess> {
  const processes = new Map<number, WindowsProcess>();
  // `wmic` may write UTF-16. Only ASCII matters here, so dropping the zero bytes is enough.
  for (const line of listing.replaceAll('\0', '').split('\n')) {
    const [name = '', parent = '', pid = ''] = line.trim().split(/\s+/).slice(-3);
    if (!/^\d+ \d+$/.test(`${parent} ${pid}`)) continue;
    const [, script = ''] = line.match(/(?:"[^"]*"|[^\s"])+/g) ?? [];
    const argv = [name.toLowerCase().replace(/\.exe$/, ''), script.replaceAll('"', '').replaceAll('\\', '/')];
    processes.set(Number(pid), { parent: Number(parent), argv });
  }
  return processes;
}

/** By pid. Empty if neither program may run. */
export function listWindowsProcesses(): Map<number, WindowsProcess> {
  for (const [program = '', ...args] of LISTERS) {
    try {
      const path = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', program);
      const options = { stdio: 'pipe', windowsHide: true, timeout: PATIENCE_MS, maxBuffer: 1 << 26 } as const;
      const processes = parseProcesses(
        process.getBuiltinModule('node:child_process').execFileSync(path, args, options).toString('latin1'),
      );
      if (processes.has(process.pid)) return processes;
    } catch {
      // It is missing or forbidden, and the next may not be.
    }
  }
  return new Map();
}
