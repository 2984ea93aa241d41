import { randomUUID } from 'node:crypto';
import { stringifyExact } from '../../base/exact-json.ts';
import { isObject, type Json } from '../../base/json.ts';
import { HOUR_MS } from '../../base/times.ts';
import type { GuardNote } from '../../model/call.ts';
import { findResources } from '../../model/resources.ts';
import { forget, forgetExpired, MAX_MEMORY_MS, recall, remember } from '../../store/guard-memory.ts';
import { hashWith, keyedHash } from '../../store/hash-key.ts';
import type { GuardedCall } from './call.ts';
import type { Objection } from './decision.ts';

/** What a hook decided, for whoever sees the same call next: a wrapper, or the hook after the call. */
export interface Handover {
  callId?: string;
  client?: string;
  note?: GuardNote;
  /** The causes that the hook has dealt with. */
  causes: Objection['cause'][];
  /** The approvals to remember if the call does run. */
  approvals: string[];
}

/** A model that repeats a call may give its arguments in another order. */
function inKeyOrder(value: Json | undefined): unknown {
  if (Array.isArray(value)) return value.map(inKeyOrder);
  if (!isObject(value)) return value;
  return {
    entries: Object.keys(value)
      .sort()
      .map((key) => [key, inKeyOrder(value[key])]),
  };
}

/** What the store remembers about one call. With a store that cannot be used it remembers nothing, so rules still hold. */
export class CallMemory {
  private readonly hash: (text: string) => string;
  private readonly sameCall: string;

  constructor(
    private readonly store: string,
    private readonly call: GuardedCall,
  ) {
    this.hash = attempt(() => keyedHash(store)) ?? hashWith(randomUUID());
    // Arguments that are nested too deeply to compare are never the same as any others.
    const text = attempt(() => stringifyExact([call.server, call.tool.name, inKeyOrder(call.args)]));
    this.sameCall = this.hash(text ?? randomUUID());
  }

  /**
   * On a protected server an approval is for one exact call. Otherwise the user has said that this server is
   * right for what the call is about, so it also covers other calls that name the same resources.
   */
  approvalKey({ cause, meant, reason }: Objection): string {
    const { server, tool, args } = this.call;
    if (cause === 'protect') return this.key('approved', this.sameCall);
    if (cause === 'collision') return this.key('approved', server, tool.name);
    const resources = findResources(args);
    if (cause === 'rule')
      return this.key('approved', server, reason, resources.length > 0 ? resources : this.sameCall);
    return this.key('approved', server, meant, resources.length > 0 ? resources : tool.name);
  }

  isApproved(objection: Objection): boolean {
    return this.has(this.approvalKey(objection));
  }

  approve(keys: string[]): void {
    for (const key of keys) this.keep(key);
  }

  wasRefused(): boolean {
    return this.has(this.key('refused', this.sameCall));
  }

  noteRefused(): void {
    this.keep(this.key('refused', this.sameCall));
  }

  handOver(handover: Omit<Handover, 'callId' | 'client'>): void {
    const { callId, client } = this.call;
    attempt(() => remember(this.store, this.sameCall, { ...handover, callId, client }));
  }

  /** A question that the user declined leaves its handover behind, and a later refusal must not be undone by it. */
  withdrawHandover(): void {
    attempt(() => forget(this.store, this.sameCall));
  }

  /** It counts once, and only for the very call that the hook saw. */
  takeHandover(): Handover | undefined {
    const found = attempt(() => recall(this.store, this.sameCall, HOUR_MS)) as Handover | undefined;
    if (!found) return undefined;
    const { callId, client } = this.call;
    const isSameCall = found.callId && callId ? found.callId === callId : found.client === client;
    if (!isSameCall) return undefined;
    this.withdrawHandover();
    return found;
  }

  private key(...parts: unknown[]): string {
    return this.hash(JSON.stringify([this.call.conversation ?? this.call.session, ...parts]));
  }

  /** One run of a wrapper may serve many conversations, so without a conversation's id little is remembered. */
  private has(key: string): boolean {
    const { conversation, session } = this.call;
    if (!conversation && !session) return false;
    return attempt(() => recall(this.store, key, conversation ? MAX_MEMORY_MS : HOUR_MS)) !== undefined;
  }

  private keep(key: string): void {
    attempt(() => {
      remember(this.store, key);
      forgetExpired(this.store);
    });
  }
}

function attempt<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}
