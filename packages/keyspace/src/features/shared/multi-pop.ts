// What popping from the first of several lists shares with doing so from sorted sets.

import type { Slice } from '@russet/bytes/internals';
import type { TypeName } from '@russet/containers/internals';
import { integerBetween } from '../../arguments';
import { failure, SYNTAX_ERROR } from '../../errors';
import type { Client } from '../../runtime/client';

const NO_KEYS = failure('numkeys should be greater than 0');
const NO_COUNT = failure('count should be greater than 0');

/** Reads `numkeys key [key ...] end [COUNT count]`, which starts at `from`. */
export function multiPopArguments<End>(
  args: Slice[],
  from: number,
  endArgument: (text: Slice) => End,
): { keys: Slice[]; end: End; count: number } {
  const endAt = from + 1 + integerBetween(args[from], 1, Number.POSITIVE_INFINITY, NO_KEYS);
  if (endAt >= args.length) throw SYNTAX_ERROR;
  const end = endArgument(args[endAt]);
  const hasCount = endAt + 2 < args.length && args[endAt + 1].is('count');
  const count = hasCount ? integerBetween(args[endAt + 2], 1, Number.POSITIVE_INFINITY, NO_COUNT) : 1;
  if (args.length > endAt + (hasCount ? 3 : 1)) throw SYNTAX_ERROR;
  return { keys: args.slice(from + 1, endAt), end, count };
}

/** A client that cannot wait gets the reply for a timeout at once. */
export function waitForKeys(
  client: Client,
  args: Slice[],
  keys: Slice[],
  type: TypeName,
  deadline: number,
): void {
  if (client.canBlock) client.core.blocking.block(client, args, { keys, type, deadline });
  else client.reply.nullArray();
}
