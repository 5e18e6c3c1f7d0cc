import {
  allocating,
  CorruptDataError,
  type Growable,
  LZF_MAX_EXPANSION,
  lzfExpand,
  NO_BYTES,
  Slice,
  wordAddressable,
} from '@russet/bytes/internals';
import { backedSize } from '@russet/containers/internals';
import type { Input } from './input';
import { requireExpandable } from './lists';
import { StringForm, type StringHead } from './string-table';

/** So the last step for a string of 512 MB copies 16 MB. */
const GROWTH = 32;
/** LZF data is expanded this much at a time, which keeps the room that it may need near what it does. */
const LZF_STEP_BYTES = 1024;

/** Bytes of just the length asked for. */
class OwnBytes implements Growable {
  bytes = NO_BYTES;
  readonly start = 0;
  end = 0;

  resize(length: number): void {
    const bytes = allocating(() => wordAddressable(length));
    bytes.set(this.bytes);
    this.bytes = bytes;
    this.end = length;
  }
}

/** A plain or compressed string that is decoded as its bytes arrive, into room that grows with them. */
export class GatheredString {
  private readonly isCompressed: boolean;
  private readonly length: number;
  private made = 0;

  /** `left` is the number of its bytes that the file still holds. The room must be empty. */
  constructor(
    head: StringHead,
    public left: number,
    private readonly room: Growable = new OwnBytes(),
  ) {
    this.isCompressed = head.form === StringForm.Compressed;
    this.length = this.isCompressed ? head.expandedLength : left;
  }

  get text(): Slice {
    return new Slice(this.room.bytes, this.room.start, this.room.end);
  }

  /** Uses what it can of the bytes at hand. Throws `CorruptDataError` or `RdbError`. */
  take(input: Input): void {
    if (this.isCompressed) this.expand(input);
    else this.copy(input);
  }

  /** Steps over the bytes at hand, once the string is of no more use. */
  skip(input: Input): number {
    const count = Math.min(this.left, input.end - input.at);
    this.left -= count;
    return input.take(count);
  }

  private copy(input: Input): void {
    const data = new Slice(input.bytes, this.skip(input), input.at);
    this.reserve(data.length);
    data.copyTo(this.room.bytes, this.room.start + this.made);
    this.made += data.length;
  }

  private expand(input: Input): void {
    const { room, length } = this;
    requireExpandable(length);
    for (let used = 1; used > 0 && this.left > 0; this.left -= used) {
      const data = new Slice(
        input.bytes,
        input.at,
        Math.min(input.end, input.at + Math.min(this.left, LZF_STEP_BYTES)),
      );
      this.reserve(data.length * LZF_MAX_EXPANSION);
      this.made = lzfExpand(data, data.length === this.left, room.bytes, room.start, this.made, length);
      used = data.start - input.at;
      input.take(used);
    }
    if (this.left === 0 && this.made !== length) {
      throw new CorruptDataError(`LZF data makes ${this.made} bytes, not the stated ${length}`);
    }
  }

  private reserve(count: number): void {
    const { room, length } = this;
    const needed = Math.min(this.made + count, length);
    if (needed > room.end - room.start) room.resize(backedSize(length, needed, GROWTH));
  }
}
