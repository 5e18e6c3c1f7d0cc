import {
  integerAt,
  ListpackReader,
  listpackCount,
  listpackSeek,
  NO_BYTES,
  parseInt64,
  Slice,
  sizeAt,
  sizeBefore,
  stringHeadSize,
  stringLengthAt,
} from '@russet/bytes/internals';
import type { QuicklistNode } from './node';

/** Reads a list's elements in either direction. It is valid until the list changes. */
export class ListCursor {
  /** The next element is at this offset of a listpack, while any are `ahead` in that. */
  bytes = NO_BYTES;
  at = 0;
  ahead = 0;
  private backwards = false;
  private node: QuicklistNode | undefined = undefined;
  /** Whether `element` holds that of a plain node, not yet read. */
  private atPlain = false;
  private readonly element = new Slice();
  private readonly reader = new ListpackReader();

  enterListpack(bytes: Uint8Array, start: number, index: number, backwards: boolean): this {
    this.bytes = bytes;
    this.at = start + listpackSeek(bytes, start, index);
    this.ahead = backwards ? index + 1 : listpackCount(bytes, start) - index;
    this.backwards = backwards;
    return this;
  }

  enterNode(node: QuicklistNode, index: number, backwards: boolean): this {
    const { bytes, start, end } = node.compressed ? node.contents() : node;
    this.node = node;
    this.atPlain = node.plain;
    if (!node.plain) return this.enterListpack(bytes, start, index, backwards);
    this.element.point(bytes, start, end);
    this.ahead = 0;
    this.backwards = backwards;
    return this;
  }

  /** The next element, which must exist. The slice is valid until the next call. */
  next(): Slice {
    if (this.ahead === 0) return this.nextBeyondListpack();
    const { bytes, at } = this;
    if (--this.ahead > 0) this.at = this.backwards ? at - sizeBefore(bytes, at) : at + sizeAt(bytes, at);
    return this.reader.read(bytes, 0, at);
  }

  /** For whoever has read `count` elements straight from `bytes`, up to the offset `at`. */
  pass(count: number, at: number): void {
    this.ahead -= count;
    this.at = at;
  }

  /** Goes just past the first of `most` elements, which must exist, that equals `value`. Returns how many came before it, or `most`. */
  passUntil(value: Slice, most: number): number {
    let passed = 0;
    while (passed < most) {
      const run = Math.min(this.ahead, most - passed);
      if (run === 0) {
        if (this.next().equals(value)) break;
        passed++;
      } else {
        const unequal = this.passUnequal(value, run);
        passed += unequal;
        if (unequal === run) continue;
        this.next();
        break;
      }
    }
    return passed;
  }

  /** Stops before an element that equals `value`, or after `count` others, and returns how many it passed. */
  private passUnequal(value: Slice, count: number): number {
    const { bytes, backwards, ahead } = this;
    const { length } = value;
    const integer = parseInt64(value);
    const lastByte = length > 0 ? value.bytes[value.end - 1] : 0;
    let { at } = this;
    let passed = 0;
    while (passed < count) {
      const text = at + stringHeadSize(bytes[at]);
      if (text === at) {
        if (integer !== undefined && integerAt(bytes, at) === integer) break;
      } else if (stringLengthAt(bytes, at) === length) {
        // Elements tend to share a prefix, so the last byte tells them apart soonest.
        if (length === 0 || (bytes[text + length - 1] === lastByte && value.matchesAt(bytes, text))) break;
      }
      if (++passed < ahead) at = backwards ? at - sizeBefore(bytes, at) : at + sizeAt(bytes, at);
    }
    this.pass(passed, at);
    return passed;
  }

  private nextBeyondListpack(): Slice {
    if (this.atPlain) {
      this.atPlain = false;
      return this.element;
    }
    const { backwards } = this;
    const { previous, next } = this.node as QuicklistNode;
    const node = (backwards ? previous : next) as QuicklistNode;
    return this.enterNode(node, backwards ? node.count - 1 : 0, backwards).next();
  }
}
