// Works out which members of a collection stay, go and come, so that an edit touches as little as it can.
import { isObject, isSameJson, type Json, type JsonObject } from '../../base/json.ts';
import type { NodeMember } from './format.ts';

export interface Addition {
  key?: string;
  value: Json;
  /** The member that it goes after. Absent at the front. */
  follows?: NodeMember;
}

export interface Alignment {
  /** In the order of the text. `key` is a new key. */
  kept: { member: NodeMember; key?: string; before: Json; after: Json }[];
  added: Addition[];
}

export function alignLists(members: NodeMember[], before: Json[], after: Json[]): Alignment {
  const shorter = Math.min(before.length, after.length);
  let tail = 0;
  while (tail < shorter && isSameJson(before.at(-1 - tail), after.at(-1 - tail))) tail++;
  const head = shorter - tail;
  const kept = members.flatMap((member, index) => {
    const to =
      index < head ? index : index >= before.length - tail ? index + after.length - before.length : -1;
    return to < 0 ? [] : { member, before: before[index] as Json, after: after[to] as Json };
  });
  const added = after
    .slice(head, after.length - tail)
    .map((value) => ({ value, follows: members[head - 1] }));
  return { kept, added };
}

const kindOf = (value: Json | undefined) =>
  Array.isArray(value) ? 'list' : isObject(value) ? 'map' : 'scalar';

/** A removed key is renamed to an added key whose value is of the same kind, which keeps its comments. */
export function alignMaps(members: NodeMember[], before: JsonObject, after: JsonObject): Alignment {
  const written = new Set(members.map(({ key }) => key));
  // What YAML merges in from elsewhere has no member here, and gets one only if it changes.
  const coming = Object.keys(after).filter(
    (key) => !written.has(key) && !isSameJson(before[key], after[key]),
  );
  const byKey = new Map<string, NodeMember>();
  const kept = members.flatMap((member): Alignment['kept'] => {
    const old = member.key ?? '';
    if (!Object.hasOwn(before, old)) return [{ member, before: null, after: null }];
    const match = coming.findIndex((key) => kindOf(after[key]) === kindOf(before[old]));
    const key = Object.hasOwn(after, old) ? old : match < 0 ? undefined : coming.splice(match, 1)[0];
    if (key === undefined) return [];
    byKey.set(key, member);
    return [
      { member, key: key === old ? undefined : key, before: before[old] as Json, after: after[key] as Json },
    ];
  });
  const added: Addition[] = [];
  let follows: NodeMember | undefined;
  for (const [key, value] of Object.entries(after)) {
    if (coming.includes(key)) added.push({ key, value, follows: follows ?? kept.at(-1)?.member });
    follows = byKey.get(key) ?? follows;
  }
  return { kept, added };
}
