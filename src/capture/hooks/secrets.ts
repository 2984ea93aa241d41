// A hook has no time to parse configs for each call, and no secret may be copied into the store. So it notes once
// where each secret is written, and reads it from there.
import { readFileSync } from 'node:fs';
import { searchable } from '../../model/privacy/known-secrets.ts';

/** Some bytes of a config file, or the value of an environment variable. */
export type SecretPlace = { file: string; start: number; end: number } | { variable: string };

function readSecret(place: SecretPlace): string {
  if ('variable' in place) return process.env[place.variable] ?? '';
  return readFileSync(place.file).toString('utf8', place.start, place.end);
}

export const readSecrets = (places: SecretPlace[]) => searchable(places.map(readSecret));

/** Undefined if some secret is written nowhere as it is, as when it has escapes or is part of a variable. */
export function locateSecrets(secrets: readonly string[], files: string[]): SecretPlace[] | undefined {
  const contents = secrets.length > 0 ? files.map((file) => ({ file, bytes: readFileSync(file) })) : [];
  const places = secrets.flatMap((secret): SecretPlace[] => {
    const variables = Object.keys(process.env).filter((name) => process.env[name] === secret);
    const written = contents.flatMap(({ file, bytes }) => {
      const start = bytes.indexOf(secret);
      return start === -1 ? [] : { file, start, end: start + Buffer.byteLength(secret) };
    });
    return [...written, ...variables.map((variable) => ({ variable }))];
  });
  // `Bearer ${TOKEN}` is written nowhere, but masking the token hides all that matters of it.
  const found = readSecrets(places);
  const isFound = (secret: string) => found.includes(secret.replace(/^(?:Bearer|Basic|Token)(?: |%20)/i, ''));
  return secrets.every(isFound) ? places : undefined;
}
