import { listOf } from '../../base/wording.ts';
import { wordSet } from '../../base/words.ts';
import type { Naming } from '../../model/clients/client.ts';
import type { Offering } from '../../model/collision.ts';
import type { Finding } from '../../model/finding.ts';
import { namesOf, type ScanInput } from './finding.ts';
import { prefixFix } from './prefixes.ts';

const GENERIC = wordSet('search list get create delete query');

/** The names that the next server to be added is most likely to have too. */
export const genericNames = ({ prefix, tools }: Offering, naming: Naming) =>
  naming.flat && !prefix ? namesOf(tools).filter((name) => GENERIC.has(name.toLowerCase())) : [];

export function genericNameFindings(scene: ScanInput): Finding[] {
  return scene.servers.flatMap((server): Finding[] => {
    const tools = genericNames(server, scene.client.naming);
    if (tools.length === 0) return [];
    const message = `${server.name} offers a bare ${listOf(tools)}, which another server is likely to offer too.`;
    const fix = prefixFix([server], scene, 'auto');
    return [{ kind: 'generic_name', severity: 'warning', servers: [server.name], tools, message, fix }];
  });
}
