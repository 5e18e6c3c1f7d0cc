import { INT64_TEXT_LENGTH, type Int64, Slice, wordAddressable, writeDecimal } from '@russet/bytes/internals';
import { MAX_ID_PART, StreamId } from '@russet/containers/internals';
import { failure } from '../../errors';
import type { Core } from '../../runtime/core';

export const INVALID_ID = failure('Invalid stream ID specified as stream command argument');

const OPEN_BOUND = 40;
export const DASH = 45;

/** Writes IDs as text. Neighbours tend to share their milliseconds, so those digits are kept. */
export class IdPrinter {
  private readonly text = new Slice(wordAddressable(2 * INT64_TEXT_LENGTH + 1));
  private readonly printed = new StreamId();
  private seqAt = 0;

  print(id: StreamId): Slice {
    const { text } = this;
    if (this.seqAt === 0 || id.msDeltaFrom(this.printed) !== 0) {
      this.printed.copy(id);
      this.seqAt = writeDecimal(text.bytes, 0, id.ms) + 1;
      text.bytes[this.seqAt - 1] = DASH;
    }
    text.end = writeDecimal(text.bytes, this.seqAt, id.seq);
    return text;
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

/** So that a command with many IDs fails before it has acted on any. */
export function checkIds(args: Slice[], from: number, to: number): void {
  for (let i = from; i < to; i++) idArgument(args[i]);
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
