import { ListpackReader, listpackPrevious, listpackSeek, NO_BYTES, Slice } from '@russet/bytes/internals';
import type { QuicklistNode } from './node';

/** Reads a list's elements in either direction. It is valid until the list changes. */
export class ListCursor {
  private bytes = NO_BYTES;
  private start = 0;
  /** Of the next element in the listpack, or -1 if there is none. */
  private position = -1;
  private backwards = false;
  private node: QuicklistNode | undefined = undefined;
  /** Whether `element` holds that of a plain node, not yet read. */
  private atPlain = false;
  private readonly element = new Slice();
  private readonly reader = new ListpackReader();

  enterListpack(bytes: Uint8Array, start: number, index: number, backwards: boolean): this {
    this.bytes = bytes;
    this.start = start;
    this.position = listpackSeek(bytes, start, index);
    this.backwards = backwards;
    return this;
  }

  enterNode(node: QuicklistNode, index: number, backwards: boolean): this {
    const { bytes, start, end } = node.compressed ? node.contents() : node;
    this.node = node;
    this.atPlain = node.plain;
    if (!node.plain) return this.enterListpack(bytes, start, index, backwards);
    this.element.point(bytes, start, end);
    this.position = -1;
    this.backwards = backwards;
    return this;
  }

  /** The next element, which must exist. The slice is valid until the next call. */
  next(): Slice {
    if (this.position < 0) return this.nextBeyondListpack();
    const { bytes, start, position, reader } = this;
    const element = reader.read(bytes, start, position);
    this.position = this.backwards ? listpackPrevious(bytes, start, position) : reader.next;
    return element;
  }

  private nextBeyondListpack(): Slice {
    if (this.atPlain) {
      this.atPlain = false;
      return this.element;
    }
    const { previous, next } = this.node as QuicklistNode;
    const { backwards } = this;
    return this.enterNode(
      (backwards ? previous : next) as QuicklistNode,
      backwards ? -1 : 0,
      backwards,
    ).next();
  }
}
