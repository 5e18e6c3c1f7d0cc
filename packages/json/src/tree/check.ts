import { blockSizeFor, invariant, type Ref, readInt32 } from '@russet/bytes/internals';
import { MAX_STORED_DEPTH } from '../limits';
import type { Document } from './document';
import {
  LARGE,
  LARGE_INDEX,
  LARGE_ROOT,
  LINKED_STRING,
  MAX_RUN_BYTES,
  MAX_RUN_MEMBERS,
  SMALL_HEADER,
  STRING_BLOCK,
  skipMembers,
} from './encoding';
import { Kind, withFloat, withInteger } from './kinds';
import type { Node } from './node';
import { entriesOf, heightOf, LINK_BYTES, membersUnder, runLength, runStart } from './run';

/** Throws if an invariant is broken. */
export function checkDocument(document: Document): void {
  const { root } = document;
  const bytes = blockSizeFor(root.end - root.at) + checkValue(root, 0);
  invariant(document.blockBytes === 0 || document.blockBytes === bytes, 'a document counts its blocks');
}

/** Returns the bytes of the blocks that the value links to. */
function checkValue(node: Node, depth: number): number {
  const { heap } = node;
  if (node.tag === LINKED_STRING) {
    const capacity = heap.capacity(node.field(STRING_BLOCK));
    invariant(
      node.text().length > MAX_RUN_BYTES && node.text().length <= capacity,
      'a long string fits its block',
    );
    return capacity;
  }
  if (node.type === 'number') invariant(Number.isFinite(node.number), 'a number is finite');
  if (!node.isContainer) return 0;
  const { kind, count } = node;
  let bytes = 0;
  invariant(depth < MAX_STORED_DEPTH, 'nesting is limited');
  invariant(
    count > 0 || (kind <= Kind.Mixed && node.tag !== LARGE),
    'an empty container is small and not packed',
  );
  if (node.tag === LARGE) {
    invariant(membersUnder(heap, node.field(LARGE_ROOT)) === count, 'a container counts its members');
    bytes = checkRun(node, node.field(LARGE_ROOT));
    if (kind === Kind.Object) bytes += heap.capacity(node.field(LARGE_INDEX));
  } else {
    const first = node.at + SMALL_HEADER;
    invariant(count <= MAX_RUN_MEMBERS && node.end - first <= MAX_RUN_BYTES, 'a small container is small');
    invariant(skipMembers(node.bytes, first, count, kind) === node.end, 'members fill their container');
  }
  for (const member = node.members(); member.next(); ) {
    if (kind === Kind.Object) {
      invariant(node.member(member.name())?.position === member.position, 'a name finds its one member');
    } else if (kind !== Kind.Mixed) {
      const widen = member.type === 'integer' ? withInteger : withFloat;
      invariant(
        member.isNumber && widen(kind, member.number as number) === kind,
        'an element fits its packed array',
      );
    }
    bytes += checkValue(member, depth + 1);
  }
  return bytes;
}

function checkRun(container: Node, run: Ref): number {
  const { heap } = container;
  const bytes = heap.bytes(run);
  const entries = entriesOf(heap, run);
  const height = heightOf(heap, run);
  const start = runStart(run);
  const end = height > 0 ? start + entries * LINK_BYTES : skipMembers(bytes, start, entries, container.kind);
  invariant(entries > 0 && entries <= MAX_RUN_MEMBERS, 'a run has entries, and not too many');
  invariant(end - start === runLength(heap, run), 'entries fill their run');
  let size = heap.capacity(run);
  for (let link = start; height > 0 && link < end; link += LINK_BYTES) {
    const child = readInt32(bytes, link);
    invariant(heightOf(heap, child) === height - 1, 'all leaves are equally deep');
    invariant(membersUnder(heap, child) === readInt32(bytes, link + 4), 'a link counts the members under it');
    size += checkRun(container, child);
  }
  return size;
}
