import type { Slice } from '@russet/bytes';
import { RadixCursor } from './cursor';
import { EdgeKind, RadixNode } from './node';
import type { RadixIndex } from './radix-index';

export interface RadixNodeDescription {
  kind: 'run' | 'branch';
  /** The bytes of a run, or one byte for each edge of a branch. */
  label: Uint8Array;
  /** The position, among the keys described, of the one that ends just before this node. */
  key?: number;
  /** The edges that lead to the keys described. Each ends in a node, or in the position of a key. */
  edges: { bytes: Uint8Array; node?: RadixNodeDescription; key?: number }[];
}

export interface RadixDescription {
  size: number;
  nodeCount: number;
  keys: Uint8Array[];
  /** Missing when there is no node on the way to `keys`. */
  root?: RadixNodeDescription;
}

export interface RadixStep {
  kind: 'run' | 'branch';
  label: Uint8Array;
  /** The bytes of the key that this node stands for. */
  taken: Uint8Array;
}

function labelOf(bytes: Uint8Array, node: RadixNode): Uint8Array {
  if (node.isRun) return bytes.slice(node.labelStart(0), node.labelStart(0) + node.stride);
  return Uint8Array.from({ length: node.edgeCount }, (_, edge) => node.byte(edge));
}

function stepsOf(index: RadixIndex, cursor: RadixCursor): RadixStep[] {
  const node = new RadixNode();
  return cursor.nodes.slice(1, cursor.top + 1).map((ref, i) => {
    const edge = cursor.edges[i + 1];
    const label = labelOf(index.heap.bytes(ref), node.open(index.heap, ref));
    const taken = edge < 0 ? new Uint8Array(0) : label.slice(edge, edge + node.stride);
    return { kind: node.isRun ? 'run' : 'branch', label, taken };
  });
}

/** The nodes from the root to a key of the index. */
export function describePath(index: RadixIndex, key: Slice): RadixStep[] {
  const cursor = new RadixCursor();
  return cursor.locate(index, key) === 0 ? [] : stepsOf(index, cursor);
}

/** Keys `from` to `from + count`, in order, and the part of the tree that leads to them. */
export function describeRadix(index: RadixIndex, from: number, count: number): RadixDescription {
  const cursor = new RadixCursor();
  const keys: Uint8Array[] = [];
  const described = new Map<number, RadixNodeDescription>();
  let value = cursor.first(index);
  for (let i = 0; i < from && value !== 0; i++) value = cursor.next(index);
  for (; value !== 0 && keys.length < count; value = cursor.next(index)) {
    let way: RadixNodeDescription['edges'][number] | undefined;
    for (const [i, { kind, label, taken }] of stepsOf(index, cursor).entries()) {
      const node = described.get(cursor.nodes[i + 1]) ?? { kind, label, edges: [] };
      described.set(cursor.nodes[i + 1], node);
      if (way) way.node = node;
      if (taken.length === 0) node.key = keys.length;
      else if (node.edges.at(-1)?.bytes[0] !== taken[0]) node.edges.push({ bytes: taken });
      way = taken.length === 0 ? undefined : node.edges.at(-1);
    }
    if (way) way.key = keys.length;
    keys.push(cursor.key(index));
  }
  const anchor = new RadixNode().open(index.heap, index.anchor);
  const root = anchor.kind(0) === EdgeKind.Node ? described.get(anchor.target(0)) : undefined;
  return { size: index.size, nodeCount: index.nodeCount, keys, root };
}
