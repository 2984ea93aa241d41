// Reads the body of an HTTP reply, whole or as server-sent events.
import type { Readable } from 'node:stream';
import { createParser } from 'eventsource-parser';
import { DROPPED, type Reply } from './request.ts';

export class TooLarge extends Error {
  constructor(limit: number) {
    super(`its reply is over ${limit >> 20} MiB`);
  }
}

export const isEventStream = ({ headers }: Reply) =>
  /^text\/event-stream/i.test(headers['content-type'] ?? '');

export function readBody(body: Readable, limit: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let length = 0;
    body.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      length += chunk.length;
      if (length > limit) body.destroy(new TooLarge(limit));
    });
    body.on('error', reject).on('close', () => {
      if (!body.readableEnded) reject(new Error(DROPPED));
    });
    body.on('end', () => resolve(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks)));
  });
}

/** What it takes to resume a stream: the last event's id, and how long the server asks us to wait. */
export interface ResumePoint {
  lastEventId?: string;
  retryMs?: number;
}

/** Hands on each event as it arrives. While a promise from `take` is pending, the server is held back. */
export function readEvents(
  body: Readable,
  resume: ResumePoint,
  limit: number,
  take: (type: string, data: Buffer) => Promise<void> | undefined,
): Promise<void> {
  const parser = createParser({
    maxBufferSize: limit,
    onEvent({ id, event, data }) {
      resume.lastEventId = id ?? resume.lastEventId;
      const lagging = take(event || 'message', Buffer.from(data, 'latin1'));
      if (lagging) body.pause();
      lagging?.then(() => body.resume());
    },
    onRetry: (retryMs) => Object.assign(resume, { retryMs }),
    onError: ({ type }) => type === 'max-buffer-size-exceeded' && body.destroy(new TooLarge(limit)),
  });
  return new Promise((resolve, reject) => {
    // As Latin-1 each byte is one character, so every byte comes out as it went in.
    body.on('data', (chunk: Buffer) => body.destroyed || parser.feed(chunk.toString('latin1')));
    body.on('error', reject).on('end', resolve).on('close', resolve);
  });
}

/** A JSON text as one line of stdio. In valid JSON a line break is only ever white space. */
export function asLine(json: Buffer): Buffer {
  const start = json[0] === 0xef ? 3 : 0;
  let end = json.length;
  while (json[end - 1] === 10 || json[end - 1] === 13) end--;
  const line = Buffer.allocUnsafe(Math.max(end - start, 0) + 1);
  line.set(json.subarray(start, end));
  line[line.length - 1] = 32;
  for (const lineBreak of [10, 13]) {
    for (let at = line.indexOf(lineBreak); at !== -1; at = line.indexOf(lineBreak, at)) line[at] = 32;
  }
  line[line.length - 1] = 10;
  return line;
}
