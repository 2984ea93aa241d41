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
export const findingsIn = (input: ScanInput): Finding[] =>
  CHECKS.flatMap((check) => check(input)).map((finding) =>
    input.client.naming.assumed && FROM_NAMING.includes(finding.kind)
      ? { ...finding, severity: 'warning' }
      : finding,
  );

/** The worst first, and writes before reads. A finding that several setups share is listed once. */
export const ranked = (findings: Finding[]) =>
  [...new Map(findings.map((finding) => [JSON.stringify(finding), finding])).values()].sort(
    (a, b) =>
      SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
      Number(!a.writes) - Number(!b.writes),
  );
