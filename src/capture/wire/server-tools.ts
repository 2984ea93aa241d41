import { asString, type JsonObject } from '../../base/json.ts';
import { filterTools, MAX_TOOLS, type Tool, toolsIn } from '../../model/catalog.ts';
import type { CaptureOptions } from '../../model/wrap-options.ts';
import { loadCatalog } from '../../store/catalogs.ts';
import type { SessionLog } from '../../store/session-log.ts';

/** Puts the pages of `tools/list` together, and knows the server's current tools. */
export class ServerTools {
  private tools = new Map<string, Tool>();
  private unfinished?: { cursor: string; tools: Tool[] };
  private triedRecalling = false;

  constructor(
    private readonly log: SessionLog,
    private readonly options: CaptureOptions,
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

  /** The tool that a client means by a name. Names without the prefix stay valid, since MCP Apps use them. */
  resolve(exposed: string): Tool {
    const { prefix } = this.options;
    const stripped = prefix && exposed.startsWith(prefix) ? exposed.slice(prefix.length) : exposed;
    return this.tools.get(stripped) ?? this.tools.get(exposed) ?? { name: stripped };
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

  private adopt(tools: Tool[], catalog_hash: string | undefined, catalog_remembered: true | undefined): void {
    this.tools = new Map(tools.map((tool) => [tool.name, tool]));
    const hidden = filterTools(tools, this.options).hidden.map(({ name }) => name);
    this.log.update({
      catalog_hash,
      catalog_remembered,
      catalog_outdated: undefined,
      hidden: hidden.length > 0 ? hidden : undefined,
    });
  }
}
