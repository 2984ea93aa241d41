// Saved tool lists, one `{"server", "tools"}` object a line.

import { writeFileSync } from 'node:fs';
import { errorCode, UserError } from '../base/errors.ts';
import { asObject, asString } from '../base/json.ts';
import { count } from '../base/wording.ts';
import { toolsIn } from '../model/catalog.ts';
import type { Offering } from '../model/collision.ts';
import { maskKnown } from '../model/privacy/mask.ts';
import { parseDocument, readText } from './document.ts';
import { json } from './formats/json.ts';

const MAX_BYTES = 64 << 20;
const MAX_SERVERS = 10_000;
const SHAPE = 'Each line must be one {"server": NAME, "tools": [{"name": …}]} object.';
const BLANK_OR_COMMENT = /^\s*(?:$|#|\/\/)/;
const WHOLE_FILE = /^\s*(?:\[|\{\s*$)/;

function offeringOn(line: string, place: string): Offering {
  if (WHOLE_FILE.test(line)) {
    throw new UserError(
      `${place} starts a JSON array or a value of several lines. ${SHAPE} \`jq -c\` writes such lines.`,
    );
  }
  const { server, tools, prefix, server_info } = parseDocument(place, line, json).value;
  if (typeof server !== 'string' || !Array.isArray(tools) || toolsIn(tools).length < tools.length)
    throw new UserError(`${place} is not a catalog line. ${SHAPE}`);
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
  const offerings = new Map<string, Offering>();
  readText(file, MAX_BYTES)
    .split(/\r?\n|\r/)
    .forEach((line, index) => {
      if (BLANK_OR_COMMENT.test(line)) return;
      const offering = offeringOn(line, `${file}:${index + 1}`);
      if (offerings.set(offering.name, offering).size > MAX_SERVERS)
        throw new UserError(
          `cannot use ${file}: it has more than ${count(MAX_SERVERS)} servers. Split it up.`,
        );
    });
  if (offerings.size === 0) throw new UserError(`${file} lists no server. ${SHAPE}`);
  return [...offerings.values()];
}

export function writeCatalogFile(file: string, servers: (Offering & { secrets?: string[] })[]): void {
  const lines = servers.map(({ name, tools, prefix, serverInfo, secrets = [] }) =>
    JSON.stringify({ server: name, prefix, server_info: serverInfo, tools }, (key, value) =>
      typeof value === 'string' && key !== 'name' && key !== 'server' ? maskKnown(value, secrets) : value,
    ),
  );
  try {
    writeFileSync(file, lines.map((line) => `${line}\n`).join(''));
  } catch (error) {
    throw new UserError(
      `cannot write ${file} (${errorCode(error)}). Check that its folder exists and is writable.`,
    );
  }
}
