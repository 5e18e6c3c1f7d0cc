import { describeListpack, type ListpackDescription, Slice } from '@russet/bytes/internals';
import type { QuicklistNode } from './node';
import type { Quicklist } from './quicklist';

const PLAIN_PREVIEW_BYTES = 256;

export interface QuicklistNodeDescription {
  index: number;
  /** The index in the list of its first element. */
  firstElement: number;
  count: number;
  compressed: boolean;
  /** Before compression. */
  size: number;
  storedSize: number;
  /** For a packed node. */
  listpack: ListpackDescription | undefined;
  /** For a plain node: the start of its element, one character per byte. */
  preview: string | undefined;
}

export interface QuicklistDescription {
  encoding: 'quicklist';
  length: number;
  nodeCount: number;
  fill: number;
  compressDepth: number;
  nodes: QuicklistNodeDescription[];
}

export type ListDescription =
  QuicklistDescription | { encoding: 'listpack'; length: number; listpack: ListpackDescription };

export function describeQuicklist(
  { nodes, length, fill }: Quicklist,
  from: number,
  count: number,
  elementLimit: number,
): QuicklistDescription {
  const page: QuicklistNodeDescription[] = [];
  let firstElement = 0;
  for (
    let node = nodes.head, index = 0;
    node !== undefined && index < from + count;
    node = node.next, index++
  ) {
    if (index >= from) page.push({ index, firstElement, ...describeNode(node, elementLimit) });
    firstElement += node.count;
  }
  return {
    encoding: 'quicklist',
    length,
    nodeCount: nodes.length,
    fill,
    compressDepth: nodes.depth,
    nodes: page,
  };
}

function describeNode(node: QuicklistNode, elementLimit: number) {
  const { bytes, start, end } = node.contents();
  return {
    count: node.count,
    compressed: node.compressed,
    size: node.size,
    storedSize: node.end - node.start,
    listpack: node.plain ? undefined : describeListpack(bytes, start, elementLimit),
    preview: node.plain
      ? new Slice(bytes, start, Math.min(end, start + PLAIN_PREVIEW_BYTES)).latin1()
      : undefined,
  };
}
