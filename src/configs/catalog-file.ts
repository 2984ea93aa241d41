// Saved tool lists, one `{"server", "tools"}` object a line.
import { writeFileSync } from 'node:fs';
import type { Offering } from '../collisions/predicate.ts';
import { toolsIn } from '../record/catalog.ts';
import { asObject, asString, type JsonObject } from '../record/json.ts';
import { maskKnown } from '../record/mask.ts';
import { UserError } from '../user-error.ts';
import { parseDocument, readText } from './document.ts';
import { json } from './formats/json.ts';

const MAX_BYTES = 64 << 20;

function offeringOn(line: string, place: string): Offering {
  const fault = () =>
    new UserError(
      `${place} is not a catalog line. Each line must be one {"server": NAME, "tools": [{"name": …}]} object.`,
    );
  let parsed: JsonObject;
  try {
    parsed = parseDocument(place, line, json).value;
  } catch {
    throw fault();
  }
  const { server, tools, prefix, server_info } = parsed;
  if (typeof server !== 'string' || !Array.isArray(tools) || toolsIn(tools).length < tools.length)
    throw fault();
  const info = asObject(server_info);
  return {
    name: server,
    tools: toolsIn(tools),
    prefix: asString(prefix),
    serverInfo: { name: asString(info.name), title: asString(info.title) },
  };
}

/** Of two lines for one server, the later counts. */
export function readCatalogFile(file: string): Offering[] {
  const offerings = readText(file, MAX_BYTES)
    .split(/\r?\n|\r/)
    .flatMap((line, index) => (line.trim() ? offeringOn(line, `${file}:${index + 1}`) : []));
  return [...new Map(offerings.map((offering) => [offering.name, offering])).values()];
}

export function writeCatalogFile(file: string, servers: (Offering & { secrets?: string[] })[]): void {
  const lines = servers.map(({ name, tools, prefix, serverInfo, secrets = [] }) =>
    JSON.stringify({ server: name, prefix, server_info: serverInfo, tools }, (key, value) =>
      typeof value === 'string' && key !== 'name' && key !== 'server' ? maskKnown(value, secrets) : value,
    ),
  );
  writeFileSync(file, lines.map((line) => `${line}\n`).join(''));
}
