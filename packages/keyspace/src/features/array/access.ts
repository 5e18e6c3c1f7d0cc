import { INT64_MAX, type Int64, type Slice } from '@russet/bytes/internals';
import {
  ARRAY,
  ArrayCursor,
  MAX_ARRAY_INDEX,
  parseUnsigned,
  type ReadonlySparseArray,
} from '@russet/containers/internals';
import type { ReplyWriter } from '@russet/resp';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { failure } from '../../errors';
import type { Client } from '../../runtime/client';

type Shared = Pick<CommandSpec, 'since' | 'flags' | 'keys'>;

export const READ: Shared = { since: '8.8.0', flags: 'readonly', keys: [keyAt(1, 'RO access')] };
export const FAST_READ: Shared = { ...READ, flags: 'readonly fast' };
export const WRITE: Shared = { ...READ, flags: 'write denyoom fast', keys: [keyAt(1, 'RW update')] };

const INVALID_INDEX = failure('invalid array index');

/** Any 64 unsigned bits. Redis reads them as a C string. */
export function unsignedArgument({ bytes, start, end }: Slice): Int64 {
  let stop = start;
  while (stop < end && bytes[stop] !== 0) stop++;
  const value = parseUnsigned(bytes, start, stop);
  if (value === undefined) throw INVALID_INDEX;
  return value;
}

export function isPastLastIndex(index: Int64): boolean {
  return typeof index === 'bigint' && index > MAX_ARRAY_INDEX;
}

export function indexArgument(text: Slice): Int64 {
  const index = unsignedArgument(text);
  if (isPastLastIndex(index)) throw INVALID_INDEX;
  return index;
}

/** Of every `step`th argument after the key. */
export function checkIndexes(args: Slice[], step = 1): void {
  for (let i = 2; i < args.length; i += step) indexArgument(args[i]);
}

/** The protocol's integers are signed, so from 2^63 on it is a big number, which is text in RESP2. */
export function replyIndex(reply: ReplyWriter, index: Int64): void {
  if (typeof index === 'bigint' && index > INT64_MAX) reply.bigNumber(String(index));
  else reply.integer(index);
}

export function readArray({ db }: Client, key: Slice): ReadonlySparseArray | undefined {
  return db.read(key)?.as(ARRAY).array;
}

/** The one cursor of an engine's commands: each use ends the one before. */
export function cursorOf({ core }: Client): ArrayCursor {
  return core.reuse(ArrayCursor);
}
