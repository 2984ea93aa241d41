import { memoizeByName } from '../../base/cache.ts';
import { matchesGlob } from '../../base/glob.ts';
import { asString, type JsonObject } from '../../base/json.ts';
import type { Callee } from '../../model/call-start.ts';
import { MAX_TOOLS, type Tool, toolsIn } from '../../model/catalog.ts';
import type { WatchOptions } from '../../model/wrap-options.ts';
import { loadCatalog } from '../../store/catalogs.ts';
import type { SessionLog } from '../../store/session-log.ts';

/** Puts the pages of `tools/list` together, and knows the server's current tools. */
export class Listing {
  private tools = new Map<string, Tool>();
  private unfinished?: { cursor: string; tools: Tool[] };
  private triedRecalling = false;
  /** Remembered until the list changes. */
  callee = this.callees();

  constructor(
    private readonly log: SessionLog,
    private readonly options: WatchOptions,
    private readonly secrets: readonly string[],
  ) {}

  /** Takes the page asked for with `cursor`. Returns whether it completed a list, which is then stored. */
  page(cursor: string | undefined, result: JsonObject): boolean {
    const earlier =
      cursor === undefined ? [] : this.unfinished?.cursor === cursor ? this.unfinished.tools : undefined;
    if (!earlier || !Array.isArray(result.tools)) return false;
    const tools = earlier.concat(toolsIn(result.tools));
    const next = asString(result.nextCursor);
    this.unfinished = next === undefined || tools.length > MAX_TOOLS ? undefined : { cursor: next, tools };
    if (next !== undefined) return false;
    const distinct = [...new Map(tools.map((tool) => [tool.name, tool])).values()];
    this.adopt(distinct, this.log.storeCatalog(distinct, this.secrets), undefined);
    return true;
  }

  /** By the server's own name for it. */
  tool(name: string): Tool | undefined {
    return this.tools.get(name);
  }

  changed(): void {
    if (this.log.session.catalog_hash) this.log.update({ catalog_outdated: true });
  }

  /** For a client that works from a cached list: takes the one that this entry gave last time. */
  recall(): void {
    if (this.triedRecalling || this.log.session.catalog_hash) return;
    this.triedRecalling = true;
    const hash = this.log.rememberedCatalog();
    const tools = loadCatalog(this.log.store, hash);
    if (tools) this.adopt(tools, hash, true);
  }

  private callees(): (exposed: string) => Callee {
    return memoizeByName((exposed) => {
      const tool_name = this.ownName(exposed);
      const exposed_name = exposed === tool_name ? undefined : exposed;
      return { tool_name, exposed_name, catalog_hash: this.log.session.catalog_hash };
    });
  }

  /** The server's own name for a tool. Bare names stay valid, since MCP Apps call tools by them. */
  private ownName(exposed: string): string {
    const { prefix } = this.options;
    if (!prefix || !exposed.startsWith(prefix)) return exposed;
    const stripped = exposed.slice(prefix.length);
    return this.tools.has(exposed) && !this.tools.has(stripped) ? exposed : stripped;
  }

  private adopt(tools: Tool[], catalog_hash: string | undefined, catalog_remembered: true | undefined): void {
    this.tools = new Map(tools.map((tool) => [tool.name, tool]));
    this.callee = this.callees();
    const { hide, only } = this.options;
    const listedIn = (patterns: string[], name: string) =>
      patterns.some((pattern) => matchesGlob(pattern, name));
    const hidden = [...this.tools.keys()].filter(
      (name) => listedIn(hide, name) || (only.length > 0 && !listedIn(only, name)),
    );
    this.log.update({
      catalog_hash,
      catalog_remembered,
      catalog_outdated: undefined,
      hidden: hidden.length > 0 ? hidden : undefined,
    });
  }
}
