import { INT64_TEXT_LENGTH, type Int64, Slice, wordAddressable, writeDecimal } from '@russet/bytes/internals';
import { MAX_ID_PART, StreamId } from '@russet/containers/internals';
import { failure } from '../../errors';
import type { Core } from '../../runtime/core';

export const INVALID_ID = failure('Invalid stream ID specified as stream command argument');

const OPEN_BOUND = 40;
export const DASH = 45;

const ZERO = 48;
const LOW_DIGITS = 4;
const LOW_RANGE = 10 ** LOW_DIGITS;

/** Writes IDs as text. Neighbours differ only in the last digits of their milliseconds, so the others are kept. */
export class IdPrinter {
  private readonly text = new Slice(wordAddressable(2 * INT64_TEXT_LENGTH + 1));
  /** The ID that was last written in full, and the number that the last digits of its milliseconds make. */
  private readonly base = new StreamId();
  private baseLow = 0;
  /** How far the milliseconds in the text are from those. */
  private offset = 0;
  private seqAt = 0;

  print(id: StreamId): Slice {
    const { text } = this;
    const offset = id.msDeltaFrom(this.base);
    if (offset !== this.offset || this.seqAt === 0) this.printTime(id, offset);
    text.end = writeDecimal(text.bytes, this.seqAt, id.seq);
    return text;
  }

  private printTime(id: StreamId, offset: Int64): void {
    const { bytes } = this.text;
    const dash = this.seqAt - 1;
    const isNear = typeof offset === 'number' && offset >= -this.baseLow && offset < LOW_RANGE - this.baseLow;
    // Near the greatest time, a small offset may have wrapped around.
    if (!isNear || dash <= LOW_DIGITS || dash === INT64_TEXT_LENGTH) {
      this.printWholeTime(id);
      return;
    }
    this.offset = offset | 0;
    for (let at = dash - 1, low = this.baseLow + this.offset; at >= dash - LOW_DIGITS; at--) {
      const rest = (low / 10) | 0;
      bytes[at] = ZERO + low - rest * 10;
      low = rest;
    }
  }

  private printWholeTime(id: StreamId): void {
    const { bytes } = this.text;
    const dash = writeDecimal(bytes, 0, id.ms);
    let low = 0;
    for (let at = Math.max(0, dash - LOW_DIGITS); at < dash; at++) low = low * 10 + bytes[at] - ZERO;
    bytes[dash] = DASH;
    this.base.copy(id);
    this.baseLow = low;
    this.offset = 0;
    this.seqAt = dash + 1;
  }
}

/** An ID as text, valid until the next call. */
export function idText(core: Core, id: StreamId): Slice {
  return core.reuse(IdPrinter).print(id);
}

export function isId({ bytes, start, end }: Slice): boolean {
  return new StreamId().parse(bytes, start, end, 0);
}

/** Reads `ms-seq` or `ms`. */
export function idArgument(
  { bytes, start, end }: Slice,
  into = new StreamId(),
  missingSeq: Int64 = 0,
): StreamId {
  if (!into.parse(bytes, start, end, missingSeq)) throw INVALID_ID;
  return into;
}

/** So that a command with many IDs fails before it has acted on any. The first it reads in time by itself. */
export function checkIds(args: Slice[], from: number, to: number): void {
  const id = new StreamId();
  for (let i = from + 1; i < to; i++) idArgument(args[i], id);
}

/** As `idArgument`, but `-` and `+` stand for the least and greatest IDs. */
export function idOrExtreme(text: Slice, into: StreamId, missingSeq: Int64 = 0): StreamId {
  if (text.is('-')) return into.copy(StreamId.MIN);
  return text.is('+') ? into.copy(StreamId.MAX) : idArgument(text, into, missingSeq);
}

/** Reads one end of a range as an inclusive bound; `(` before an ID leaves that ID out. */
export function boundArgument(text: Slice, side: 'start' | 'end', into: StreamId): StreamId {
  const { bytes, start, end } = text;
  const missingSeq = side === 'start' ? 0 : MAX_ID_PART;
  if (text.length < 2 || bytes[start] !== OPEN_BOUND) return idOrExtreme(text, into, missingSeq);
  if (!into.parse(bytes, start + 1, end, missingSeq)) throw INVALID_ID;
  if (side === 'start' ? into.increment() : into.decrement()) return into;
  throw failure(`invalid ${side} ID for the interval`);
}
