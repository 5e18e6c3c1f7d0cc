import { blockSizeFor, type Heap, type Ref, readInt32 } from '@russet/bytes/internals';
import type { Document } from './tree/document';
import { forEachLink, LARGE, LARGE_ROOT } from './tree/encoding';
import { Kind } from './tree/kinds';
import type { JsonType, Node } from './tree/node';
import { forEachLinkOf, heightOf } from './tree/run';

export interface JsonDescription {
  /** Of the root. */
  type: JsonType;
  /** Of a root that is a container. */
  members?: number;
  /** How Redis would pack a root that is an array of numbers, such as `I16` or `F32`. */
  packedAs?: string;
  /** The levels of the root's B-tree; 0 if its members are in its own bytes. */
  height: number;
  /** 1 for a small document. */
  blocks: number;
  bytes: number;
}

export function describeDocument({ root, size }: Document): JsonDescription {
  const { heap, type, isContainer, kind } = root;
  let blocks = 1;
  forEachBlock(root, () => blocks++);
  return {
    type,
    ...(isContainer && { members: root.count }),
    ...(isContainer && kind > Kind.Mixed && { packedAs: Kind[kind] }),
    height: root.tag === LARGE ? heightOf(heap, root.field(LARGE_ROOT)) + 1 : 0,
    blocks,
    bytes: size,
  };
}

/** The bytes of a value and of all that it links to. */
export function memoryOf(node: Node): number {
  let bytes = node.parent ? node.end - node.at : blockSizeFor(node.end - node.at);
  forEachBlock(node, (block) => {
    bytes += node.heap.capacity(block);
  });
  return bytes;
}

function forEachBlock({ heap, bytes, at, end }: Node, visit: (block: Ref) => void): void {
  forEachLink(bytes, at, end, visitorOf(heap, bytes, visit));
}

function visitorOf(heap: Heap, bytes: Uint8Array, visit: (block: Ref) => void) {
  return (at: number, isRun: boolean): void => {
    const block = readInt32(bytes, at);
    visit(block);
    if (isRun) forEachLinkOf(heap, block, visitorOf(heap, heap.bytes(block), visit));
  };
}
