import type { Finding, Scene } from './finding.ts';
import { genericNameFindings } from './generic-names.ts';
import { overlongNames, prefixFindings } from './prefixes.ts';
import { sharedNameFindings } from './shared-names.ts';
import { sameIdentities } from './twins.ts';

const CHECKS = [sharedNameFindings, prefixFindings, overlongNames, sameIdentities, genericNameFindings];
const SEVERITIES: Finding['severity'][] = ['error', 'warning', 'info'];

export const findingsIn = (scene: Scene) => CHECKS.flatMap((check) => check(scene));

/** The worst first, and writes before reads. What several scenes have in common is there once. */
export const ranked = (findings: Finding[]) =>
  [...new Map(findings.map((finding) => [JSON.stringify(finding), finding])).values()].sort(
    (a, b) =>
      SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
      Number(!a.writes) - Number(!b.writes),
  );
