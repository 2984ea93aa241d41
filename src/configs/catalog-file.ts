// Saved tool lists, one `{"server", "tools"}` object a line.

import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import * as v from 'valibot';
import { errorCode, UserError } from '../base/errors.ts';
import { asObject, asString } from '../base/json.ts';
import { count } from '../base/wording.ts';
import type { Location } from '../model/finding.ts';
import { maskKnown } from '../model/privacy/mask.ts';
import type { Server } from '../model/server.ts';
import { parseDocument, readText } from './document.ts';
import { json } from './formats/json.ts';

const MAX_BYTES = 64 << 20;
const MAX_SERVERS = 10_000;
const SHAPE = 'Each line must be one {"server": NAME, "tools": [{"name": …}]} object.';
const BLANK_OR_COMMENT = /^\s*(?:$|#|\/\/)/;
const WHOLE_FILE = /^\s*(?:\[|\{\s*$)/;
const CatalogLine = v.object({ server: v.string(), tools: v.array(v.object({ name: v.string() })) });

type SavedServer = Server & { location: Location };

function parseLine(line: string, place: string): Server {
  if (WHOLE_FILE.test(line)) {
    throw new UserError(
      `${place} starts a JSON array or a value of several lines. ${SHAPE} \`jq -c\` writes such lines.`,
    );
  }
  const { value } = parseDocument(place, line, json);
  const { prefix, server_info } = value;
  if (!v.is(CatalogLine, value)) throw new UserError(`${place} is not a catalog line. ${SHAPE}`);
  const info = asObject(server_info);
  return {
    name: value.server,
    tools: value.tools,
    prefix: asString(prefix),
    serverInfo: { name: asString(info.name), title: asString(info.title) },
  };
}

/** Of two lines for one server, the later counts. */
export function readCatalogFile(file: string): SavedServer[] {
  const saved = new Map<string, SavedServer>();
  readText(file, MAX_BYTES)
    .split(/\r?\n|\r/)
    .forEach((line, index) => {
      if (BLANK_OR_COMMENT.test(line)) return;
      const server = parseLine(line, `${file}:${index + 1}`);
      if (
        saved.set(server.name, { ...server, location: { file: resolve(file), line: index + 1 } }).size >
        MAX_SERVERS
      )
        throw new UserError(
          `cannot use ${file}: it has more than ${count(MAX_SERVERS)} servers. Split it up.`,
        );
    });
  if (saved.size === 0) throw new UserError(`${file} lists no server. ${SHAPE}`);
  return [...saved.values()];
}

export function writeCatalogFile(file: string, servers: (Server & { secrets?: string[] })[]): void {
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
