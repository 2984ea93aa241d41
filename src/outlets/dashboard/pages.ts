// Each page of the dashboard: what it reads from the index, and the view that shows it.
import { UserError } from '../../base/errors.ts';
import type { Filters } from '../../model/filters.ts';
import { queryCallPage, queryFilterChoices, queryLabelChoices } from '../../reports/call-list.ts';
import { queryReportContext, type ReportContext } from '../../reports/context.ts';
import { queryConversationPage, queryConversations } from '../../reports/conversations.ts';
import { queryExplanation } from '../../reports/explain.ts';
import { commandOptions, withWholeId } from '../../reports/filters.ts';
import type { Index } from '../../reports/lookups.ts';
import { queryCoverage } from '../../reports/overview/coverage.ts';
import { queryContestedNames, queryOverview } from '../../reports/overview/overview.ts';
import { queryServer, queryServers } from '../../reports/servers.ts';
import { hasCalls, queryStamp } from '../../reports/status.ts';
import type { Address } from '../../views/html/address.ts';
import { callCards, type Refusals } from '../../views/html/call.ts';
import { callListCard } from '../../views/html/call-list.ts';
import { conversationCard, conversationsCard } from '../../views/html/conversations.ts';
import { filterForm } from '../../views/html/filter-form.ts';
import { type Content, html } from '../../views/html/markup.ts';
import { noCallsCard, overviewCards } from '../../views/html/overview.ts';
import type { Page } from '../../views/html/page.ts';
import { serverCard, serversCard } from '../../views/html/servers.ts';
import { periodInWords } from '../../views/sentences.ts';
import { readRuleChoices } from './rules.ts';
import type { DashboardSetup } from './setup.ts';

const CALLS_OF_A_CONVERSATION = 300;

export type PageAnswer = Page & { isRefusal?: boolean };

export class Pages {
  private readonly latest = new Map<string, { key: string; value: unknown }>();

  constructor(private readonly setup: DashboardSetup) {}

  stamp(index: Index, address: Address): string {
    return queryStamp(index, this.filters(index, address));
  }

  overview(index: Index, address: Address): PageAnswer {
    const { stores, lookups } = this.setup;
    return this.filtered('Overview', index, address, (filters) => {
      // Coverage also reads the clients' configs, of which the stamp knows nothing.
      const coverage = queryCoverage(index, stores, filters, lookups);
      const view = this.remembered(index, address, coverage, () => ({
        overview: queryOverview(index, stores, filters, { withValues: true, lookups }),
        contested: queryContestedNames(index, filters),
      }));
      return [
        overviewCards({ ...view, filters, context: this.context(index, filters) }, address.to),
        html`<p class="footnote quiet">Showing ${periodInWords(view.overview.period)} of ${stores.dirs.join(', ')}.</p>`,
      ];
    });
  }

  servers(index: Index, address: Address): PageAnswer {
    const { stores, lookups } = this.setup;
    return this.filtered('Servers', index, address, (filters) => {
      const { id } = address.query;
      if (id) return serverCard(queryServer(index, stores, id, filters, lookups), address);
      const servers = queryServers(index, stores, filters, lookups);
      return servers.length > 0
        ? serversCard(servers, address.to)
        : noCallsCard(this.context(index, filters));
    });
  }

  conversations(index: Index, address: Address): PageAnswer {
    return this.filtered('Conversations', index, address, (filters) => {
      const all = this.remembered(index, address, null, () => queryConversations(index, filters));
      return hasCalls(index) ? conversationsCard(all, address) : noCallsCard(this.context(index, filters));
    });
  }

  /** A conversation is shown whole, whatever the filters, since a call makes sense only beside the others. */
  async conversation(index: Index, address: Address): Promise<PageAnswer> {
    const { stores, lookups, parseFilters } = this.setup;
    const { since, session } = withWholeId(
      index,
      parseFilters({ session: address.query.id ?? '', since: address.query.after ?? '' }),
    );
    const filters = { session: session ?? '', since };
    const page = await queryConversationPage(index, stores, filters, CALLS_OF_A_CONVERSATION, lookups);
    return {
      title: 'Conversation',
      content: conversationCard(page, address),
      stamp: this.stamp(index, address),
    };
  }

  calls(index: Index, address: Address): PageAnswer {
    return this.filtered('Calls', index, address, (filters) => {
      const list = queryCallPage(index, address.query, filters);
      return list.calls.length > 0 ? callListCard(list, address) : noCallsCard(this.context(index, filters));
    });
  }

  async call(index: Index, address: Address, refusals?: Refusals): Promise<PageAnswer> {
    const { stores, lookups } = this.setup;
    const explanation = await queryExplanation(index, stores, address.query.id ?? '', lookups);
    const { call } = explanation;
    const view = {
      explanation,
      servers: queryLabelChoices(index).filter((name) => name !== call.server_name),
      rules: readRuleChoices(call, stores.home),
      storeOption: commandOptions(stores, {}).home,
      refusals,
    };
    return {
      title: call.tool_name,
      content: callCards(view, address),
      stamp: this.stamp(index, address),
      isRefusal: refusals !== undefined,
    };
  }

  private context(index: Index, filters: Filters): ReportContext {
    return queryReportContext(index, this.setup.stores, filters, this.setup.lookups);
  }

  private filters(index: Index, address: Address): Filters {
    return withWholeId(index, this.setup.parseFilters(address.query as Filters));
  }

  /** Keeps a page's latest figures until its stamp, filters or `inputs` change, since users keep coming back to it. */
  private remembered<Value>(index: Index, address: Address, inputs: unknown, query: () => Value): Value {
    const key = JSON.stringify([this.stamp(index, address), address.to(address.path), inputs]);
    if (this.latest.get(address.path)?.key !== key) this.latest.set(address.path, { key, value: query() });
    return this.latest.get(address.path)?.value as Value;
  }

  /** A page with the filter form. Filters that cannot be used are refused there, where they can be changed. */
  private filtered(title: string, index: Index, address: Address, draw: (filters: Filters) => Content) {
    const form = (refusal?: string) => filterForm(queryFilterChoices(index), address, refusal);
    try {
      const filters = this.filters(index, address);
      return { title, form: form(), content: draw(filters), stamp: queryStamp(index, filters) };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const refusal = error.message
        .replace(/^--since/, 'The start')
        .replace(/^--until/, 'The end')
        .replace('--until', 'the end');
      return { title, form: form(refusal), content: null, isRefusal: true };
    }
  }
}
