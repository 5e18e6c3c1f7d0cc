import {
  addInBitfield,
  type BitfieldType,
  bitfieldType,
  byteOf,
  INT64_MIN,
  type Int64,
  type Overflow,
  parseInt64,
  readBitfield,
  Slice,
  writeBitfield,
} from '@russet/bytes/internals';
import type { ReplyWriter } from '@russet/resp';
import { int64Argument } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { EventClass } from '../../data/events';
import { failure, SYNTAX_ERROR } from '../../errors';
import type { Client } from '../../runtime/client';
import { paddedString } from '../string/in-place';
import { bitOffsetArgument } from './bits';

const SIGNED = 'i'.charCodeAt(0);
const UNSIGNED = 'u'.charCodeAt(0);
const IN_FIELDS = '#'.charCodeAt(0);
const BAD_TYPE = failure(
  'Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.',
);
const MISSING = new Slice();

function afterPrefix({ bytes, start, end }: Slice): Slice {
  return new Slice(bytes, start + 1, end);
}

function prefixOf({ bytes, start, end }: Slice): number {
  return start < end ? bytes[start] : 0;
}

function typeArgument(text: Slice): BitfieldType {
  const prefix = prefixOf(text);
  const width = prefix === SIGNED || prefix === UNSIGNED ? parseInt64(afterPrefix(text)) : undefined;
  const type = typeof width === 'number' ? bitfieldType(prefix === SIGNED, width) : undefined;
  if (type === undefined) throw BAD_TYPE;
  return type;
}

function overflowArgument(word: Slice): Overflow {
  if (word.is('wrap')) return 'wrap';
  if (word.is('sat')) return 'sat';
  if (word.is('fail')) return 'fail';
  throw failure('Invalid OVERFLOW type specified');
}

/** Steps through a command's operations. They are read twice, to check and then to run, so that none need be kept. */
class Operations {
  kind: 'get' | 'set' | 'incrby' = 'get';
  type = bitfieldType(false, 1) as BitfieldType;
  offset = 0;
  operand: Int64 = 0;
  overflow: Overflow = 'wrap';
  private at = 0;

  rewind(): void {
    this.at = 2;
    this.overflow = 'wrap';
  }

  next(client: Client, args: Slice[]): boolean {
    let { at } = this;
    for (; at + 1 < args.length && args[at].is('overflow'); at += 2)
      this.overflow = overflowArgument(args[at + 1]);
    if (at === args.length) return false;
    if (args[at].is('get')) this.kind = 'get';
    else if (args[at].is('set')) this.kind = 'set';
    else if (args[at].is('incrby')) this.kind = 'incrby';
    else throw SYNTAX_ERROR;
    this.at = at + (this.kind === 'get' ? 3 : 4);
    if (this.at > args.length) throw SYNTAX_ERROR;
    this.type = typeArgument(args[at + 1]);
    const place = args[at + 2];
    const inFields = prefixOf(place) === IN_FIELDS;
    this.offset = bitOffsetArgument(
      client,
      inFields ? afterPrefix(place) : place,
      inFields ? this.type.width : 1,
    );
    if (this.kind !== 'get') this.operand = int64Argument(args[at + 3]);
    return true;
  }
}

/** Redis takes some negative values as too high: all of them if unsigned, and those whose distance to `max` overflows. */
function readsAsTooHigh({ signed, width, max }: BitfieldType, value: Int64): boolean {
  if (!signed) return value < 0;
  return width < 64 && typeof value === 'bigint' && value <= INT64_MIN + BigInt(max);
}

/** Runs the current operation, and says whether it changed the value. */
function apply(operations: Operations, value: Slice, reply: ReplyWriter): boolean {
  const { kind, type, offset, operand, overflow } = operations;
  const old = readBitfield(value, offset, type);
  if (kind === 'get') {
    reply.integer(old);
    return false;
  }
  const saturatesHigh = kind === 'set' && overflow === 'sat' && readsAsTooHigh(type, operand);
  const result = saturatesHigh ? type.max : addInBitfield(type, kind === 'set' ? 0 : old, operand, overflow);
  if (result === undefined) {
    reply.null();
    return false;
  }
  writeBitfield(value, offset, type, result);
  reply.integer(kind === 'set' ? old : result);
  return result !== old;
}

function runOperations(client: Client, args: Slice[], mayWrite: boolean): void {
  const { db, reply } = client;
  const key = args[1];
  const operations = new Operations();
  let count = 0;
  let neededLength = 0;
  for (operations.rewind(); operations.next(client, args); count++) {
    const { kind, offset, type } = operations;
    if (kind !== 'get') neededLength = Math.max(neededLength, byteOf(offset + type.width - 1) + 1);
  }
  const writes = neededLength > 0;
  if (writes && !mayWrite) throw failure('BITFIELD_RO only supports the GET subcommand');
  const old = writes ? db.write(key) : undefined;
  // Growth is a change even if every operation then fails, or a replica's string would stay shorter.
  let isChanged = neededLength > (old?.length ?? 0);
  const target = writes ? paddedString(db, key, old, neededLength, neededLength) : undefined;
  const value = (target ?? db.read(key))?.string() ?? MISSING;
  reply.array(count);
  for (operations.rewind(); operations.next(client, args); ) {
    const { kind, offset, type } = operations;
    if (kind !== 'get') target?.preserveBytes(byteOf(offset), byteOf(offset + type.width - 1) + 1);
    isChanged = apply(operations, value, reply) || isChanged;
  }
  if (isChanged) db.changed(key, EventClass.String, 'setbit');
}

function onlyReads(args: Slice[]): boolean {
  let at = 2;
  while (args[at]?.is('get') || args[at]?.is('overflow')) at += args[at].is('get') ? 3 : 2;
  return at === args.length;
}

const bitfield: CommandSpec = {
  name: 'bitfield',
  since: '3.2.0',
  arity: -2,
  flags: 'write denyoom',
  keys: [keyAt(1, 'RW access update variable_flags')],
  syntax:
    'key [<GET encoding offset | [OVERFLOW <WRAP | SAT | FAIL>] <SET encoding offset value | INCRBY encoding offset increment>> [...]]',
  reply: 'int?[]',
  summary: 'Reads, writes and adds to integers of any width at any bit offset of a string.',
  findKeys: (args) => [{ index: 1, flags: onlyReads(args) ? 'RO access' : 'RW access update' }],
  run: (client, args) => runOperations(client, args, true),
};

const bitfieldReadOnly: CommandSpec = {
  name: 'bitfield_ro',
  since: '6.0.0',
  arity: -2,
  flags: 'readonly fast',
  keys: [keyAt(1, 'RO access')],
  syntax: 'key [GET encoding offset [GET encoding offset ...]]',
  reply: 'int[]',
  summary: 'Reads integers of any width at any bit offset of a string.',
  run: (client, args) => runOperations(client, args, false),
};

export const bitfieldCommands = [bitfield, bitfieldReadOnly];
