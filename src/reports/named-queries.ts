import { readdirSync, readFileSync } from 'node:fs';
import { packageFile } from '../base/package.ts';
import type { Index } from '../index/connection.ts';
import { parametersOf } from '../index/filters.ts';
import type { Filters } from '../model/filters.ts';

export const queryNames = () =>
  readdirSync(packageFile('queries'))
    .filter((name) => name.endsWith('.sql'))
    .map((name) => name.slice(0, -'.sql'.length))
    .sort();

export const readQuery = (name: string) => readFileSync(packageFile('queries', `${name}.sql`), 'utf8');

/** A query's first line is a comment that describes it. */
export const readQueryDescription = (name: string) => /^-- (.*)/.exec(readQuery(name))?.[1] ?? '';

export const runQuery = <Row>(index: Index, name: string, filters: Filters) =>
  index.all<Row>(readQuery(name), parametersOf(filters));
