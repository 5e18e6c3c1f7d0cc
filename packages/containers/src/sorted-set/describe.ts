import type { ListpackDescription, Ref, Slice } from '@russet/bytes/internals';
import { type DictDescription, describeDict } from '../dict';
import { heightOf, linkOf, spanOf } from './node';
import { NOWHERE } from './ranking';
import type { Skiplist } from './skiplist';

/** For each level of a node, the ranks that its link advances, or 0 where it leads nowhere. */
type Spans = number[];

export interface SkiplistDescription {
  levels: number;
  head: Spans;
  nodes: { rank: number; member: Uint8Array; score: number; spans: Spans }[];
  /** The nodes that the search for a member stands on, level by level down to it. The head has rank -1. */
  search?: { level: number; rank: number }[];
}

export type SortedSetDescription = { size: number } & (
  | { encoding: 'listpack'; listpack: ListpackDescription }
  | { encoding: 'skiplist'; skiplist: SkiplistDescription; dict: DictDescription }
);

export function describeSkiplist(
  list: Skiplist,
  from: number,
  count: number,
  sought?: Slice,
): SortedSetDescription {
  const { size, levels } = list;
  const skiplist: SkiplistDescription = { levels, head: spansOf(list, list.head, levels), nodes: [] };
  let node = from < size ? list.placeAt(from) : NOWHERE;
  for (let rank = from; node !== NOWHERE && rank < from + count; rank++, node = list.step(node, false)) {
    const spans = spansOf(list, node, heightOf(list.heap, node));
    skiplist.nodes.push({ rank, member: list.memberAt(node).toBytes(), score: list.scoreAt(node), spans });
  }
  const goal = sought === undefined ? NOWHERE : list.find(sought);
  if (goal !== NOWHERE) skiplist.search = searchPath(list, list.rankOf(goal));
  return { encoding: 'skiplist', size, skiplist, dict: describeDict(list.table, from, count) };
}

function spansOf({ heap }: Skiplist, node: Ref, length: number): Spans {
  return Array.from({ length }, (_, level) =>
    linkOf(heap, node, level) === NOWHERE ? 0 : spanOf(heap, node, level),
  );
}

function searchPath({ heap, head, levels }: Skiplist, goal: number): SkiplistDescription['search'] {
  const steps = [];
  for (let level = levels - 1, node = head, rank = -1; level >= 0; ) {
    steps.push({ level, rank });
    const next = linkOf(heap, node, level);
    if (next !== NOWHERE && rank + spanOf(heap, node, level) < goal) {
      rank += spanOf(heap, node, level);
      node = next;
    } else {
      level--;
    }
  }
  return [...steps, { level: 0, rank: goal }];
}
