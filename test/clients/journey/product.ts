// mcp-attrib as the user of a machine runs it.
import { jsonLines } from '../../support/sandbox.ts';
import type { Machine } from '../sandbox/machine.ts';

/** `nameClient: false` leaves it to a framework's handshake to say what it is. */
export function productOn(machine: Machine, { nameClient = true } = {}) {
  const { isFramework, config, profile } = machine.adapter;
  const configOptions = isFramework
    ? ['--config', machine.path(config.file), ...(nameClient ? ['--client', profile] : [])]
    : [];
  const onConfigs = (...args: string[]) => ['mcp-attrib', ...args, ...configOptions];
  const readJson = (...args: string[]) => machine.succeed(['mcp-attrib', ...args, '--json']);

  async function check(...args: string[]) {
    const { status, stdout, stderr } = await machine.run(onConfigs(...args, '--json'));
    if (!stdout) throw new Error(`${args[0]} exited with ${status}: ${stderr}`);
    return { status, ...JSON.parse(stdout) };
  }

  return {
    install: (...args: string[]) => machine.succeed(onConfigs('install', '--yes', ...args)),
    uninstall: () => machine.succeed(onConfigs('uninstall', '--yes')),
    /** Returns whether it went through. Refusing is one right answer to a rename that would lift a rule. */
    async tryInstall(...args: string[]): Promise<boolean> {
      const { status, stderr } = await machine.run(onConfigs('install', '--yes', ...args));
      if (status !== 0 && status !== 2) throw new Error(`install exited with ${status}: ${stderr}`);
      return status === 0;
    },
    scan: () => check('scan', '--yes', '--timeout', '120'),
    doctor: () => check('doctor'),
    async importTranscripts() {
      if (!isFramework) await machine.succeed(['mcp-attrib', 'import']);
    },
    calls: async () => jsonLines(await readJson('calls')),
    report: async () => JSON.parse(await readJson('report')),
    explain: async (id: string) => JSON.parse(await readJson('explain', id)),
  };
}

export const needsAction = ({ severity }) => severity !== 'info';
