// The findings of `scan` for a CI job: as GitHub Actions' annotations, and as a SARIF log for code scanning.
import { isAbsolute, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { distinct } from '../base/collections.ts';
import { version } from '../base/package.ts';
import { printable } from '../base/printable.ts';
import type { Finding, Location } from '../model/finding.ts';

const GITHUB_LEVELS = { error: 'error', warning: 'warning', info: 'notice' } as const;
const SARIF_LEVELS = { error: 'error', warning: 'warning', info: 'note' } as const;

const MEANINGS: Record<Finding['kind'], string> = {
  collision: 'Two tools have the same name as the client sees them.',
  duplicate_prefix: 'Two servers have the same prefix.',
  invalid_prefix: 'A prefix cannot be used.',
  invalid_name: 'A name is longer than the client takes.',
  duplicate_key: 'A key is configured more than once.',
  unreachable: "A server's tools could not be listed.",
  unknown_shape: 'A config seems to hold servers in a form that is not known.',
  overlap: 'Servers have tools of the same name, and the model chooses between them.',
  twins: 'Servers have the same tools, and the model chooses between them.',
  same_identity: 'Servers announce the same name or have the same URL.',
  generic_name: 'A tool has a very common name, and the client does not add its server to it.',
};

/** The path from the repository's `root`, with forward slashes. Undefined for a file outside it. */
function pathWithin(root: string, file: string): string | undefined {
  const parts = relative(root, file).split(sep);
  return parts[0] === '..' || isAbsolute(parts.join(sep)) ? undefined : parts.join('/');
}

/** Only a file of the repository can be shown with the finding, so those come first. */
const placesOf = ({ locations = [] }: Finding, root: string) =>
  locations.toSorted((a, b) => Number(!pathWithin(root, a.file)) - Number(!pathWithin(root, b.file)));

const linesOf = ({ message, severity, fix, protect }: Finding) =>
  [
    message,
    ...(severity === 'info' ? [] : [`Fix: ${fix.replace(/^Run: /, '')}`]),
    ...(protect ? [protect] : []),
  ].map(printable);

const percentEncoded = (text: string, special: RegExp) => text.replace(special, encodeURIComponent);

export function renderGithub(findings: Finding[], root: string): string[] {
  return findings.map((finding) => {
    const [place] = placesOf(finding, root);
    const properties = Object.entries({
      ...(place && { file: pathWithin(root, place.file) ?? place.file, line: place.line }),
      title: `mcp-attrib ${finding.kind}`,
    }).map(([name, value]) => `${name}=${percentEncoded(`${value}`, /[%\r\n:,]/g)}`);
    const text = percentEncoded(linesOf(finding).join('\n'), /[%\n]/g);
    return `::${GITHUB_LEVELS[finding.severity]} ${properties.join(',')}::${text}`;
  });
}

function sarifLocation({ file, line }: Location, root: string) {
  const uri =
    pathWithin(root, file)?.split('/').map(encodeURIComponent).join('/') ?? pathToFileURL(file).href;
  return { physicalLocation: { artifactLocation: { uri }, region: { startLine: line } } };
}

export function renderSarif(findings: Finding[], root: string, isComplete: boolean): string {
  const rules = distinct(findings.map(({ kind }) => kind)).map((id) => ({
    id,
    shortDescription: { text: MEANINGS[id] },
  }));
  const results = findings.map((finding) => {
    const places = placesOf(finding, root).map((place) => sarifLocation(place, root));
    return {
      ruleId: finding.kind,
      level: SARIF_LEVELS[finding.severity],
      // SARIF takes [text](target) for a link, and a server chooses the names of its tools.
      message: { text: linesOf(finding).join('\n').replace(/[[\]]/g, '\\$&') },
      locations: places.slice(0, 1),
      relatedLocations: places.slice(1).map((place, id) => ({ id, ...place })),
    };
  });
  const run = {
    tool: { driver: { name: 'mcp-attrib', version, rules } },
    invocations: [{ executionSuccessful: isComplete }],
    results,
  };
  const $schema = 'https://json.schemastore.org/sarif-2.1.0.json';
  return JSON.stringify({ $schema, version: '2.1.0', runs: [run] }, null, 2);
}
