import {
  dataViewOf,
  integerAt,
  LISTPACK_HEADER_SIZE,
  ListpackReader,
  parseDoubleLoosely,
  Slice,
  sizeAt,
  stringHeadSize,
} from '@russet/bytes/internals';
import type { RepeatFinder } from './repeats';
import type { StoredValue } from './stored-value';

/**
 * Checks the members of a valid listpack where they lie. Each value has only one encoding there, so none needs
 * decoding. It cannot name a fault: what it doubts is for `Validator` to walk again.
 */
export class PackedMembers {
  private readonly listpack = new Slice();
  private readonly reader = new ListpackReader();
  private readonly previousReader = new ListpackReader();

  constructor(private readonly repeats: RepeatFinder) {}

  /** For a hash, a set or a sorted set that is no intset, once its parts have been validated. */
  isSurelySound(value: StoredValue): boolean {
    if (value.format === 'plain' || value.hasDeadlines || value.templateFields !== undefined) return false;
    const { bytes, start } = value.modernPart(0, this.listpack);
    const first = start + LISTPACK_HEADER_SIZE;
    if (!this.areDistinct(bytes, first, value.length, value.typeName !== 'set')) return false;
    return value.typeName !== 'zset' || this.areRanked(bytes, first, value.length);
  }

  private areDistinct(bytes: Uint8Array, at: number, count: number, hasPairs: boolean): boolean {
    const { repeats } = this;
    const words = dataViewOf(bytes);
    repeats.reset(count);
    for (let left = count; left > 0; left--) {
      const size = sizeAt(bytes, at);
      if (!repeats.addPacked(words, at, size)) return false;
      at += size;
      if (hasPairs) at += sizeAt(bytes, at);
    }
    return true;
  }

  private areRanked(bytes: Uint8Array, at: number, count: number): boolean {
    let previous = at;
    let previousScore = Number.NEGATIVE_INFINITY;
    for (let left = count; left > 0; left--) {
      const scoreAt = at + sizeAt(bytes, at);
      const score = this.scoreAt(bytes, scoreAt);
      if (!(score > previousScore || (score === previousScore && this.isInOrder(bytes, previous, at))))
        return false;
      previous = at;
      previousScore = score;
      at = scoreAt + sizeAt(bytes, scoreAt);
    }
    return true;
  }

  private scoreAt(bytes: Uint8Array, at: number): number {
    if (stringHeadSize(bytes[at]) === 0) return Number(integerAt(bytes, at));
    return parseDoubleLoosely(this.reader.read(bytes, 0, at)) ?? Number.NaN;
  }

  private isInOrder(bytes: Uint8Array, previous: number, at: number): boolean {
    return this.previousReader.read(bytes, 0, previous).compare(this.reader.read(bytes, 0, at)) <= 0;
  }
}
