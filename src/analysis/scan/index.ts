import { type Group, groupBy } from '../../base/collections.ts';
import type { Finding } from '../../model/finding.ts';
import type { ScanInput } from './input.ts';
import { clashingKeyFindings, ownClashFindings } from './namespaces.ts';
import { genericNameFindings, overlongNames, prefixFindings } from './prefixes.ts';
import { sharedNameFindings } from './shared-names.ts';
import { sameIdentities } from './twins.ts';

const CHECKS = [
  clashingKeyFindings,
  sharedNameFindings,
  ownClashFindings,
  prefixFindings,
  overlongNames,
  sameIdentities,
  genericNameFindings,
];
const SEVERITIES: Finding['severity'][] = ['error', 'warning', 'info'];

const FROM_NAMING: Finding['kind'][] = ['collision', 'invalid_name'];

/** What follows only from a guess about the client's naming is a warning, and never an error. */
export function findingsIn(input: ScanInput): Finding[] {
  const byName = groupBy(input.servers, ({ name }) => name);
  const locationsOf = (name: string) => byName.get(name)?.flatMap(({ location }) => location ?? []) ?? [];
  return CHECKS.flatMap((check) => check(input)).map((finding) => ({
    ...finding,
    severity:
      input.client.naming.assumed && FROM_NAMING.includes(finding.kind) ? 'warning' : finding.severity,
    locations: finding.servers.flatMap(locationsOf),
  }));
}

/** A finding that several setups share is listed once, with the locations that it has in any of them. */
function merged(alike: Group<Finding>): Finding {
  const locations = alike.flatMap(({ locations }) => locations ?? []);
  const byPlace = new Map(locations.map((location) => [JSON.stringify(location), location]));
  return { ...alike[0], locations: [...byPlace.values()] };
}

/** The worst first, and writes before reads. */
export const ranked = (findings: Finding[]) =>
  [...groupBy(findings, ({ locations: _, ...finding }) => JSON.stringify(finding)).values()]
    .map(merged)
    .sort(
      (a, b) =>
        SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
        Number(!a.writes) - Number(!b.writes),
    );
