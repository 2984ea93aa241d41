import { readdirSync, readFileSync } from 'node:fs';
import { packageFile } from '../package.ts';
import type { Connection } from './connection.ts';
import { type Filters, parametersOf } from './filters.ts';

export const queryNames = () =>
  readdirSync(packageFile('queries'))
    .filter((name) => name.endsWith('.sql'))
    .map((name) => name.slice(0, -'.sql'.length))
    .sort();

export const sqlOf = (name: string) => readFileSync(packageFile('queries', `${name}.sql`), 'utf8');

/** A query's first line is a comment that describes it. */
export const descriptionOf = (name: string) => /^-- (.*)/.exec(sqlOf(name))?.[1] ?? '';

export const runQuery = <Row>(index: Connection, name: string, filters: Filters) =>
  index.all<Row>(sqlOf(name), parametersOf(filters));
