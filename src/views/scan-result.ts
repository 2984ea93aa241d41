import { distinct, groupBy } from '../base/collections.ts';
import { printable } from '../base/printable.ts';
import { count, listOf, plural } from '../base/wording.ts';
import { findClient } from '../model/clients/index.ts';
import type { Finding } from '../model/finding.ts';
import type { ScanResult, ServerRow } from '../setup/scan/scan.ts';
import { paragraph, styled, table } from './terminal.ts';

const COLOURS = { error: 'red', warning: 'yellow', info: 'dim' } as const;
const INDENT = '  ';

/** A command gets a line of its own, unbroken, so that it can be copied. */
export function fixLines(fix: string, indent: string, label = 'Fix: '): string {
  const [words = '', command] = fix.split(/(?<=:) (?=mcp-attrib )/);
  if (words === 'Run:') return `${indent}${label}${printable(command ?? '')}`;
  return paragraph(label + words, indent) + (command ? `\n${indent}${INDENT}${printable(command)}` : '');
}

function serverTables(servers: ServerRow[]): string[] {
  const number = (n: number | null) => (n === null ? '?' : count(n));
  const columns = [
    { title: 'server' },
    { title: 'prefix' },
    { title: 'tools', align: 'right' },
    { title: 'tokens (est.)', align: 'right' },
  ] as const;
  return [
    ...groupBy(
      servers,
      ({ clients, source, provider }) => `${clients}\n${source}\n${provider?.kind}`,
    ).values(),
  ].map((group) => {
    const { clients, source, provider } = group[0];
    const titles = listOf(clients.map((id) => findClient(id)?.title ?? id));
    const origin = provider?.kind === 'connector' ? 'connectors' : `${provider?.kind} ${provider?.name}`;
    const heading = `${source ?? 'The catalog'} (${titles}${provider ? `: ${origin}, cannot be wrapped` : ''})`;
    const notes = group.flatMap(({ name, note }) => (note ? paragraph(`${name}: ${note}`) : []));
    const rows = group.map(({ name, prefix, tools, description_tokens }) => [
      name,
      prefix ?? '-',
      number(tools),
      number(description_tokens),
    ]);
    return [styled('bold', printable(heading)), table([...columns], rows), ...notes].join('\n');
  });
}

const heading = ({ severity, kind }: Finding, subject: string) =>
  `${styled(COLOURS[severity], severity)}${paragraph(`${kind}: ${subject}`, INDENT, `${severity} `).slice(severity.length)}`;

/** Findings of one kind about the same servers share a heading and a fix. */
function block(findings: Finding[]): string {
  const [first] = findings as [Finding];
  const tools = distinct(findings.flatMap(({ tools }) => tools));
  const lines = [heading(first, listOf(first.servers) || 'the file')];
  if (findings.length > 1 && first.kind === 'collision' && first.servers.length > 1) {
    const schemas = ({ schemas_differ }: Finding) =>
      schemas_differ === undefined ? 'not known' : schemas_differ ? 'differ' : 'same';
    const rows = findings.map((finding) => [
      finding.tools.join(', '),
      finding.writes ? 'write' : 'read',
      schemas(finding),
    ]);
    lines.push(
      table([{ title: 'tool' }, { title: 'kind' }, { title: 'schemas' }], rows, 78).replace(/^/gm, INDENT),
    );
    if (first.context) lines.push(paragraph(first.context, INDENT));
  } else if (findings.length > 1 && first.kind === 'overlap') {
    const ending = first.context ? `. ${first.context}` : ', under names that the model can tell apart.';
    lines.push(paragraph(`They share ${listOf(tools)}${ending}`, INDENT));
  } else lines.push(...findings.map(({ message }) => paragraph(message, INDENT)));
  if (first.severity !== 'info') lines.push(fixLines(first.fix, INDENT));
  if (first.protect) lines.push(fixLines(first.protect, INDENT, ''));
  return lines.join('\n');
}

/** It gives the all-clear only for what was really checked. */
function verdictOn({ servers, findings }: ScanResult, hasUnreadFiles: boolean): string {
  const has = (wanted: Finding['kind']) => findings.some(({ kind }) => kind === wanted);
  const unchecked = servers.filter(({ error }) => error).length;
  const unlisted = servers.filter(({ tools }) => tools === null).length;
  if (unchecked > 0) return ` ${plural(unchecked, 'server')} could not be checked.`;
  if (hasUnreadFiles || has('unknown_shape')) return ' Not every config could be read.';
  if (servers.length === 0) return ' No server is configured and turned on.';
  const isInDoubt = findings.some(({ severity, context }) => severity === 'warning' && context);
  if (has('collision') || isInDoubt) return '';
  return unlisted > 0
    ? ` No names collide among those listed. The tools of ${plural(unlisted, 'server')} are not known.`
    : ' No names collide.';
}

export function scanSummary(result: ScanResult, hasUnreadFiles: boolean): string {
  const { servers, findings } = result;
  const tools = servers.reduce((sum, server) => sum + (server.tools ?? 0), 0);
  const counted = (severity: Finding['severity']) =>
    plural(findings.filter((finding) => finding.severity === severity).length, severity);
  const verdict = verdictOn(result, hasUnreadFiles);
  return `${plural(servers.length, 'server')}, ${plural(tools, 'tool')}: ${counted('error')}, ${counted('warning')}.${verdict}`;
}

export function renderScan(result: ScanResult, hasUnreadFiles = false): string {
  const groups = groupBy(result.findings, ({ kind, severity, servers, fix, context }) =>
    JSON.stringify([kind, severity, servers, fix, context]),
  );
  return [
    ...serverTables(result.servers),
    ...[...groups.values()].map(block),
    paragraph(scanSummary(result, hasUnreadFiles)),
  ].join('\n\n');
}
