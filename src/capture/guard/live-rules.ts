import { statSync } from 'node:fs';
import { areNamedAlike } from '../../analysis/signs/vocabulary.ts';
import { memoizeByName } from '../../base/cache.ts';
import { errorMessage, UserError } from '../../base/errors.ts';
import { realPath } from '../../base/files.ts';
import { warn } from '../../base/warn.ts';
import { plural } from '../../base/wording.ts';
import type { Tool } from '../../model/catalog.ts';
import { rivalKey } from '../../model/collision.ts';
import { isProvenRead } from '../../model/reads.ts';
import { findAllResources } from '../../model/resources.ts';
import {
  argsMatcher,
  type Circumstances,
  coversCall,
  coversTool,
  namesItsTool,
  type Rule,
} from '../../model/rule.ts';
import { isWriteWith } from '../../model/writes.ts';
import { loadCatalog } from '../../store/catalogs.ts';
import { knownServers, readOfferedTools } from '../../store/known-servers.ts';
import {
  forgetDeletedRules,
  readAndKeepRules,
  readLastGoodRules,
  rulesFile,
} from '../../store/rules-file.ts';
import type { GuardedCall, GuardFields } from './call.ts';

interface RuleCheck {
  fields: GuardFields;
  /** The rules that protect the call's server from it. */
  protections: Rule[];
  /** The rule which says that the call belongs on another server. */
  broken?: Rule;
  /** A rule says that the call belongs where it is going. */
  isConfirmed: boolean;
}

/** The tools that a server is known to have listed. Empty if it has never come up, undefined if never started. */
type KnownTools = (server: string) => string[] | undefined;

/**
 * Of the rules that match a call, the first that applies decides. Its server need not be running. A rule with a
 * wildcard for the tool applies only if its server may offer this tool.
 */
export function findDecidingRule(
  call: { server: string; tool: string },
  matching: Rule[],
  knownTools: KnownTools,
): Rule | undefined {
  const mayOffer = ({ server, action, args, about }: Rule) => {
    const names = knownTools(server);
    if (names) return names.length === 0 || names.some((name) => rivalKey(name) === rivalKey(call.tool));
    // Only hooks see some servers, and no tool list passes them. An order to stop calls must hold there too.
    return (
      action !== undefined &&
      (areNamedAlike(server, call.server) || about !== undefined || Object.keys(args).length > 0)
    );
  };
  return matching.find((rule) => rule.server === call.server || namesItsTool(rule) || mayOffer(rule));
}

/** What a server last listed, to a wrapper or to `scan`. */
export function readListedTools(store: string, server: string): Tool[] {
  try {
    return knownServers(store)
      .filter(({ server_name }) => server_name === server)
      .flatMap(({ catalog_hash }) => loadCatalog(store, catalog_hash) ?? []);
  } catch {
    // The rules hold all the same in a store that is damaged.
    return [];
  }
}

/** The rule and the client may each name a project's folder by a link to it. */
function coversThroughLinks(rule: Rule, call: Circumstances): boolean {
  if (coversCall(rule, call)) return true;
  if (!rule.projects || !call.project) return false;
  return coversCall(
    { ...rule, projects: rule.projects.map(realPath) },
    { ...call, project: realPath(call.project) },
  );
}

const byTool = (rules: Rule[]) => memoizeByName((tool) => rules.filter((rule) => coversTool(rule, tool)));

/** The user's rules, which take effect without a restart. A broken edit leaves the last good ones in force. */
export class LiveRules {
  private rules: Rule[] = [];
  private covering = byTool([]);
  private version = '';
  hasActions = false;

  /** It takes many files to find, so it is read once. */
  private readonly lastListed = memoizeByName((server) =>
    readListedTools(this.store, server).map(({ name }) => name),
  );

  constructor(private readonly store: string) {}

  check({ server, tool, args, project }: GuardedCall): RuleCheck {
    const call = { project, isWrite: () => isWriteWith(tool, args), resources: () => findAllResources(args) };
    const mayWrite = () => !isProvenRead(tool, args);
    // A rule that stops writes must hold for every call that may be one, as a protection does.
    const matching = this.covering(tool.name).filter(
      (rule) =>
        coversThroughLinks(rule, rule.writes && rule.action ? { ...call, isWrite: mayWrite } : call) &&
        argsMatcher(rule)(args),
    );
    const isCertain = ({ writes }: Rule) => !writes || call.isWrite();
    const routing = matching.filter(({ protects }) => !protects);
    const protecting = matching.filter((rule) => rule.protects && rule.server === server);
    const deciding = findDecidingRule({ server, tool: tool.name }, routing, (name) =>
      this.readKnownTools(name),
    );
    // An earlier rule that agrees on the server must not take the teeth out of a later one.
    const agreeing = routing.filter((rule) => rule.server === deciding?.server && rule.server !== server);
    const broken = ['block', 'ask', undefined].flatMap((action) =>
      agreeing.filter((rule) => rule.action === action),
    )[0];
    const ids = routing.filter(isCertain).map(({ id }) => id);
    return {
      fields: {
        rules: ids.length > 0 ? ids : undefined,
        rule_server: broken?.server,
      },
      protections: protecting.length > 0 && mayWrite() ? protecting : [],
      broken,
      isConfirmed: deciding?.server === server,
    };
  }

  /** Reads the file again if it has changed. */
  reload(): void {
    try {
      const stat = statSync(rulesFile(this.store), { throwIfNoEntry: false });
      const version = `${stat?.ctimeMs} ${stat?.mtimeMs} ${stat?.size}`;
      if (version === this.version) return;
      const isFirst = this.version === '';
      this.version = version;
      this.rules = this.readOrFallBack();
      this.covering = byTool(this.rules);
      this.hasActions = this.rules.some(({ action }) => action);
      if (isFirst) forgetDeletedRules(this.store);
    } catch {
      // A store that cannot be read at all has had its one warning already.
    }
  }

  private readKnownTools(server: string): string[] | undefined {
    const [offered, listed] = [readOfferedTools(this.store, server), this.lastListed(server)];
    return offered || listed.length > 0 ? [...(offered ?? []), ...listed] : undefined;
  }

  private readOrFallBack(): Rule[] {
    try {
      return readAndKeepRules(this.store);
    } catch (error) {
      const kept = readLastGoodRules(this.store);
      const rules = kept.length > 0 ? kept : this.rules;
      const fault = error instanceof UserError ? '' : `Cannot read ${rulesFile(this.store)}: `;
      const inForce =
        rules.length > 0 ? `its last valid version, with ${plural(rules.length, 'rule')},` : 'no rule';
      warn(`${fault}${errorMessage(error)}. Until it is corrected, ${inForce} is in force.`);
      return rules;
    }
  }
}
