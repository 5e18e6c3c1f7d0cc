import { copyBytes, type Int64, offsetOf, type Ref, Slice, writeInt32 } from '@russet/bytes/internals';
import { refuse } from '../errors';
import { MAX_BYTES } from '../limits';
import type { Bytes } from './bytes';
import type { Document } from './document';
import {
  encodeFloat,
  encodeInteger,
  encodeLarge,
  encodeLinkedString,
  encodeSmallHeader,
  encodeString,
  encodeStringHeader,
  FALSE,
  LARGE,
  LARGE_INDEX,
  LARGE_ROOT,
  LINKED_STRING,
  MAX_RUN_BYTES,
  MAX_RUN_MEMBERS,
  NULL,
  SMALL_HEADER,
  STRING_BLOCK,
  skipMembers,
  TRUE,
} from './encoding';
import { addName, indexOfNames, removeName } from './indexing';
import { Kind, withFloat, withInteger } from './kinds';
import { isIndexFit } from './name-index';
import { Node } from './node';
import { Descent, heightOf, runLength, runStart } from './run';
import { newRun, RunEdit } from './run-edit';

/** A string that outgrows its block gets this much more than it needs. */
const STRING_GROWTH = 1.25;

/**
 * Changes a document. Each change makes the new bytes of one value, and puts them into its parent, which may change
 * that one's bytes in turn. Nodes of the document are invalid afterwards. Values to add come from other documents.
 */
export class Editor {
  constructor(
    readonly document: Document,
    /** Room to work in. */
    private readonly work: Bytes,
  ) {}

  replace(node: Node, value: Node): void {
    this.work.clear();
    this.copyIn(value);
    this.overwrite(node);
  }

  setInteger(node: Node, value: Int64): void {
    encodeInteger(this.work.clear(), value);
    this.overwrite(node);
  }

  setFloat(node: Node, value: number): void {
    encodeFloat(this.work.clear(), value);
    this.overwrite(node);
  }

  setBoolean(node: Node, value: boolean): void {
    this.work.clear().byte(value ? TRUE : FALSE);
    this.overwrite(node);
  }

  setEmpty(node: Node, kind: Kind): void {
    encodeSmallHeader(this.work.clear(), kind, 0, 0);
    this.overwrite(node);
  }

  /** Returns the string's new length. */
  appendText(node: Node, added: Slice): number {
    const { document } = this;
    const work = this.work.clear();
    const text = node.text();
    const length = text.length + added.length;
    if (length > MAX_BYTES) refuse('ERR the result is too large');
    if (length <= MAX_RUN_BYTES) {
      encodeStringHeader(work, length);
      work.add(text.bytes, text.start, text.end);
      work.add(added.bytes, added.start, added.end);
    } else {
      // An image reads only as far as the length that it knows, so even a frozen block can be added to.
      const old = node.tag === LINKED_STRING ? node.field(STRING_BLOCK) : 0;
      const hasRoom = old !== 0 && document.heap.capacity(old) >= length;
      const capacity = Math.min(MAX_BYTES, Math.ceil(length * STRING_GROWTH));
      const block = hasRoom ? old : document.allocateCopy(text.bytes, text.start, text.end, capacity);
      added.copyTo(document.heap.bytes(block), offsetOf(block) + text.length);
      if (old !== 0 && !hasRoom) document.free(old);
      encodeLinkedString(work, length, block);
    }
    this.put(node, 0, node.parentKind);
    return length;
  }

  insert(array: Node, position: number, value: Node): void {
    this.work.clear();
    this.copyIn(value);
    this.splice(
      array,
      position,
      0,
      this.work.slice(),
      kindWith(array.count > 0 ? array.kind : undefined, value),
    );
  }

  /** The object must not have the name yet. With no value, the member is null. */
  addMember(object: Node, name: Slice, value?: Node): void {
    encodeString(this.work.clear(), name.bytes, name.start, name.end);
    if (value) this.copyIn(value);
    else this.work.byte(NULL);
    this.splice(object, object.count, 0, this.work.slice(), Kind.Object, true);
  }

  /** As in Redis, the last member takes the place of the one that goes. */
  removeMember(member: Node): void {
    const object = member.parent as Node;
    const route = object.route();
    const last = object.child(object.count - 1) as Node;
    const isLast = last.position === member.position;
    this.document.freeLinks(member.bytes, member.at, member.end);
    this.work.clear().add(last.bytes, last.start, last.end);
    const moved = this.work.slice();
    this.splice(object, last.position, 1, new Slice(), Kind.Object, true);
    if (!isLast) this.splice(this.document.at(route) as Node, member.position, 1, moved, Kind.Object, true);
  }

  removeElements(array: Node, position: number, count: number): void {
    const route = array.route();
    while (count > 0) {
      const first = array.child(position) as Node;
      const leaf =
        array.tag === LARGE && new Descent(array.field(LARGE_ROOT), position, array.count).toLeaf(array.heap);
      const removed = leaf ? Math.min(count, leaf.count - leaf.position) : count;
      this.document.freeLinks(first.bytes, first.at, skipMembers(first.bytes, first.at, removed, Kind.Mixed));
      this.work.clear();
      this.splice(array, position, removed, new Slice(), array.kind);
      count -= removed;
      if (count > 0) array = this.document.at(route) as Node;
    }
  }

  private copyIn({ bytes, at, end }: Node): void {
    const { work } = this;
    const start = work.length;
    work.add(bytes, at, end);
    this.document.copyLinks(work.bytes, start, work.length);
  }

  /** Puts the one value in `work` in a node's place. */
  private overwrite(node: Node): void {
    const { parentKind } = node;
    this.document.freeLinks(node.bytes, node.at, node.end);
    if (parentKind <= Kind.Mixed) this.put(node, 0, parentKind);
    else this.put(node, 0, kindWith(parentKind, new Node(node.heap, this.work.bytes, 0)));
  }

  /** Makes `work` from `start` on the bytes of a value. */
  private put(node: Node, start: number, parentKind: Kind): void {
    const { work, document } = this;
    const { parent } = node;
    const end = work.length;
    if (end - start === node.end - node.at && parentKind === node.parentKind && !document.isFrozen) {
      copyBytes(work.bytes, start, end, node.bytes, node.at);
    } else if (parent === undefined) {
      document.setRoot(work.bytes, start, end);
    } else {
      if (node.start < node.at) {
        work.add(node.bytes, node.start, node.at);
        work.add(work.bytes, start, end);
      }
      this.splice(
        parent,
        node.position,
        1,
        new Slice(work.bytes, node.start < node.at ? end : start, work.length),
        parentKind,
      );
    }
  }

  /** Replaces members that lie in one run by the one in `added`, if that is not empty. */
  private splice(
    container: Node,
    position: number,
    removed: number,
    added: Slice,
    kind: Kind,
    changesNames = false,
  ): void {
    const { work, document } = this;
    const start = work.length;
    const count = container.count - removed + (added.length > 0 ? 1 : 0);
    const isLarge = container.tag === LARGE;
    if (isLarge || !this.spliceSmall(container, position, removed, added, kind, count)) {
      const { bytes, at } = container;
      let root = isLarge
        ? container.field(LARGE_ROOT)
        : newRun(document, new Slice(bytes, at + SMALL_HEADER, container.end), container.count, 0);
      const index = isLarge ? container.field(LARGE_INDEX) : 0;
      if (index !== 0 && changesNames && removed > 0) removeName(index, container.child(position) as Node);
      root = new RunEdit(document, kind, removed, added).apply(root, position, container.count);
      if (!this.shrink(root, index, kind, count)) {
        encodeLarge(work, kind, count, root, index);
        if (kind === Kind.Object && (changesNames || !isLarge))
          this.updateIndex(start, added.length > 0 ? position : -1);
      }
    }
    this.put(container, start, container.parentKind);
  }

  /** Says whether the result is still small. */
  private spliceSmall(
    container: Node,
    position: number,
    removed: number,
    added: Slice,
    kind: Kind,
    count: number,
  ): boolean {
    const { work } = this;
    const { bytes, end } = container;
    const first = container.at + SMALL_HEADER;
    const from = skipMembers(bytes, first, position, kind);
    const to = skipMembers(bytes, from, removed, kind);
    const length = end - first - (to - from) + added.length;
    if (length > MAX_RUN_BYTES || count > MAX_RUN_MEMBERS) return false;
    encodeSmallHeader(work, kind, count, length);
    work.add(bytes, first, from);
    work.add(added.bytes, added.start, added.end);
    work.add(bytes, to, end);
    return true;
  }

  /** Makes a large container small again, if it is well within the limits. */
  private shrink(root: Ref, index: Ref, kind: Kind, count: number): boolean {
    const { work, document } = this;
    const { heap } = document;
    const length = root === 0 ? 0 : runLength(heap, root);
    if (root !== 0 && (heightOf(heap, root) > 0 || length * 2 > MAX_RUN_BYTES || count * 2 > MAX_RUN_MEMBERS))
      return false;
    encodeSmallHeader(work, kind, count, length);
    if (root !== 0) {
      work.add(heap.bytes(root), runStart(root), runStart(root) + length);
      document.free(root);
    }
    if (index !== 0) document.free(index);
    return true;
  }

  /** For the large object at `start` of `work`, whose member at `position`, unless that is -1, is new. */
  private updateIndex(start: number, position: number): void {
    const { work, document } = this;
    const object = new Node(document.heap, work.bytes, start);
    const index = object.field(LARGE_INDEX);
    if (index !== 0 && isIndexFit(document.heap, index, object.count)) {
      if (position >= 0) addName(index, object.child(position) as Node);
      return;
    }
    writeInt32(work.bytes, start + LARGE_INDEX, indexOfNames(document, object));
    if (index !== 0) document.free(index);
  }
}

function kindWith(kind: Kind | undefined, value: Node): Kind {
  if (!value.isNumber) return Kind.Mixed;
  return value.type === 'integer' ? withInteger(kind, value.number) : withFloat(kind, value.number as number);
}
