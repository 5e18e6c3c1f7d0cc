import { INT64_MAX, type Slice } from '@russet/bytes/internals';
import type { ElementCursor } from '@russet/containers/internals';
import type { ReplyWriter } from '@russet/resp';
import { int64Argument, integerBetween } from '../../arguments';
import { failure, SYNTAX_ERROR } from '../../errors';

/** Draws with repeats are not bounded by the data, and every client waits while they are made. */
const MAX_DRAWS = 30_000_000;
/** The bytes of an empty bulk string. */
const SHORTEST_ELEMENT = 6;

/** Reads `count [keyword]` from `args[2]` on, as HRANDFIELD and its kin take it. */
export function drawCountArgument(args: Slice[], keyword?: string): number {
  const exact = int64Argument(args[2]);
  const isHuge = typeof exact === 'bigint';
  const count = isHuge ? integerBetween(args[2], -INT64_MAX, INT64_MAX) : exact;
  if (args.length === 3) return count;
  if (args.length > 4 || keyword === undefined || !args[3].is(keyword)) throw SYNTAX_ERROR;
  if (isHuge && (exact > INT64_MAX / 2n || exact < -INT64_MAX / 2n)) throw failure('value is out of range');
  return count;
}

/**
 * Replies with `count` random elements, which may repeat if it is negative. `write` replies with the
 * cursor's element: two strings if `arePairs`, otherwise one.
 */
export function replyDraws(
  reply: ReplyWriter,
  cursor: ElementCursor,
  count: number,
  arePairs: boolean,
  write: () => void,
): void {
  const length = count < 0 ? -count : Math.min(count, cursor.size);
  // A client with a low output limit is cut off by that limit instead, as in Redis.
  if (count < 0 && Math.min(length, reply.limit / SHORTEST_ELEMENT) > MAX_DRAWS) {
    throw failure(`value is out of range, at most ${MAX_DRAWS} elements can be drawn with repeats`);
  }
  const isNested = arePairs && reply.protocol === 3;
  const visit = () => {
    if (isNested) reply.array(2);
    write();
    return !reply.overflowed;
  };
  reply.array(arePairs && !isNested ? length * 2 : length);
  if (count < 0) cursor.sampleWithRepeats(length, visit);
  else cursor.sample(length, visit);
}
