import { integerAt, sizeAt, stringHeadSize, stringLengthAt } from '@russet/bytes/internals';
import type { ReplyWriter } from '@russet/resp';

/** Writes the listpack element at the offset `at` as a bulk string, and returns the offset after it. */
export function replyElement(reply: ReplyWriter, bytes: Uint8Array, at: number): number {
  const head = bytes[at];
  if ((head & 0xc0) !== 0x80) return replyOtherElement(reply, bytes, at);
  // Text of up to 63 bytes, between a head and a backlen of one byte each.
  const end = at + 1 + (head & 0x3f);
  reply.bulkBytes(bytes, at + 1, end);
  return end + 1;
}

function replyOtherElement(reply: ReplyWriter, bytes: Uint8Array, at: number): number {
  const headSize = stringHeadSize(bytes[at]);
  if (headSize === 0) reply.bulkInteger(integerAt(bytes, at));
  else reply.bulkBytes(bytes, at + headSize, at + headSize + stringLengthAt(bytes, at));
  return at + sizeAt(bytes, at);
}

/** As `replyElement`, for `count` elements in a row. */
export function replyPacked(reply: ReplyWriter, bytes: Uint8Array, at: number, count: number): number {
  for (let left = count; left > 0; left--) at = replyElement(reply, bytes, at);
  return at;
}
