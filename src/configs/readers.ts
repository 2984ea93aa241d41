// Which of the clients that can read a config file are really in use on this machine.
import { existsSync } from 'node:fs';
import type { Client } from '../model/clients/client.ts';
import type { ConfigFile } from './config-file.ts';
import { currentMachine, existingFiles } from './discover.ts';
import { tryReadDocument } from './document.ts';

const hasLeftTraces = ({ layout }: Client) => layout?.traces?.(currentMachine()).some(existsSync);

/**
 * A file's usual reader always counts. Another counts if it has a config of its own among `configs` or has left
 * traces, or if the usual one should have left traces and has not.
 */
export function findReadersInUse(config: ConfigFile, configs: ConfigFile[]): Client[] {
  const isInDoubt = config.usualClients.every((client) => hasLeftTraces(client) === false);
  return config.clients.filter(
    (client) =>
      isInDoubt || hasLeftTraces(client) || configs.some(({ usualClients }) => usualClients.includes(client)),
  );
}

/** Gives a test of whether a client's own files turn a server off from outside its entry. */
export function readSwitches(client: Client, configs: ConfigFile[], cwd: string) {
  const { switchesOff, settingsFiles } = client.layout ?? {};
  const settings = (settingsFiles?.(currentMachine(), cwd) ?? []).flatMap(existingFiles);
  const documents = [
    ...configs.filter(({ clients }) => clients.includes(client)),
    ...settings.flatMap((file) => tryReadDocument(file) ?? []),
  ];
  return (server: string, project = cwd) =>
    documents.some(({ value }) => switchesOff?.(value, server, project));
}
