import type { Page, View } from './model';

/** Nodes are listed in windows of this many, so that a page shows its neighbours. */
const NODE_WINDOW = 8;

type Extent = Pick<View, 'from' | 'count' | 'isAligned'>;

/** A view that starts past the end gets the last page. */
export function pageOf({ from, count, isAligned }: Extent, total: number, unit: string): Page {
  const last = Math.max(0, Math.min(from, total - 1));
  const start = isAligned ? last - (last % count) : from < total ? from : Math.max(0, total - count);
  return { from: start, count: Math.min(count, total - start), total, unit };
}

export function onPage<Item>(items: readonly Item[], { from, count }: Page): Item[] {
  return items.slice(from, from + count);
}

export function positionsOn({ from, count }: Page): number[] {
  return Array.from({ length: count }, (_, i) => from + i);
}

export type Numbered<Node> = Node & { index: number; first: number };

/** Gives each node its index and the position of its first element, one at a time. */
export function* numbered<Node extends { count: number }>(nodes: Iterable<Node>): Generator<Numbered<Node>> {
  let index = 0;
  let first = 0;
  for (const node of nodes) {
    yield { ...node, index: index++, first };
    first += node.count;
  }
}

/** The last item that passes the test, without keeping the others. */
export function lastOf<Item>(items: Iterable<Item>, test = (_item: Item) => true): Item | undefined {
  let last: Item | undefined;
  for (const item of items) if (test(item)) last = item;
  return last;
}

/**
 * A page of a value that lies in nodes; the nodes around it, each with its own share of the page if it has one; and the
 * last node of all. A fixed page lies within one node. `nodes` gives them afresh each time.
 */
export function pageOfNodes<Node extends { count: number }>(
  nodes: () => Iterable<Node>,
  view: View,
  unit: string,
) {
  let tail: Numbered<Node> | undefined;
  let home: Numbered<Node> | undefined;
  for (tail of numbered(nodes())) if (tail.first <= view.from && tail.count > 0) home = tail;
  let page = pageOf(view, tail ? tail.first + tail.count : 0, unit);
  if (view.isAligned && home) {
    const evenCount = Math.ceil(home.count / Math.ceil(home.count / view.count));
    const { from, count } = pageOf(
      { ...view, from: view.from - home.first, count: evenCount },
      home.count,
      unit,
    );
    page = { ...page, from: home.first + from, count };
  }

  const end = page.from + page.count;
  let window: Numbered<Node>[] = [];
  for (const node of numbered(nodes())) {
    if (node.first <= page.from && node.index % NODE_WINDOW === 0) window = [];
    if (window.length >= NODE_WINDOW && node.first >= end) break;
    window.push(node);
  }
  const around = window.map((node) => {
    const from = Math.max(page.from - node.first, 0);
    const count = Math.min(end - node.first, node.count) - from;
    return { node, share: count > 0 ? { ...page, from, count, total: node.count } : undefined };
  });
  return { page, around, tail };
}
