import type { Slice } from '@russet/bytes';
import { type ArrayCursor, highHalf, indexFromHalves, lowHalf } from '@russet/containers/internals';
import type { ReplyWriter } from '@russet/resp';
import type { CommandSpec } from '../../catalog/command';
import { failure, wrongArity } from '../../errors';
import { cursorOf, indexArgument, READ, readArray } from './access';
import { Quantity } from './quantity';

const OPERATIONS = ['sum', 'min', 'max', 'and', 'or', 'xor', 'match', 'used'] as const;
type Operation = (typeof OPERATIONS)[number];

function countEqual(cursor: ArrayCursor, sought: Slice | undefined): number {
  let count = 0;
  while (cursor.next()) if (sought === undefined || cursor.value.equals(sought)) count++;
  return count;
}

function replyArithmetic(reply: ReplyWriter, cursor: ArrayCursor, operation: Operation): void {
  const result = new Quantity();
  const term = new Quantity();
  let count = 0;
  while (cursor.next()) {
    if (!term.read(cursor.value)) continue;
    if (count++ === 0) result.copy(term);
    else if (operation === 'sum') result.add(term);
    else if (operation === 'min' ? term.isBelow(result) : result.isBelow(term)) result.copy(term);
  }
  if (count === 0) reply.null();
  else reply.text(String(result));
}

function combine(operation: Operation, a: number, b: number): number {
  if (operation === 'and') return a & b;
  return operation === 'or' ? a | b : a ^ b;
}

function replyBitwise(reply: ReplyWriter, cursor: ArrayCursor, operation: Operation): void {
  const term = new Quantity();
  let high = operation === 'and' ? -1 : 0;
  let low = high;
  let count = 0;
  while (cursor.next()) {
    const integer = term.read(cursor.value) ? term.truncated() : undefined;
    if (integer === undefined) continue;
    high = combine(operation, high, highHalf(integer));
    low = combine(operation, low, lowHalf(integer));
    count++;
  }
  if (count === 0) reply.null();
  else
    reply.integer(
      high < 0 ? BigInt.asIntN(64, BigInt(indexFromHalves(high, low))) : indexFromHalves(high, low),
    );
}

export const aggregate: CommandSpec = {
  ...READ,
  name: 'arop',
  arity: -5,
  syntax: 'key start end <SUM | MIN | MAX | AND | OR | XOR | MATCH value | USED>',
  reply: 'text? | int',
  summary: 'Adds up, compares, combines or counts the elements in a range.',
  run(client, args) {
    const { reply } = client;
    const from = indexArgument(args[2]);
    const to = indexArgument(args[3]);
    const operation = OPERATIONS.find((name) => args[4].is(name));
    if (operation === undefined) throw failure('unknown operation');
    if (operation === 'match' && args.length !== 6) throw failure('MATCH requires a value argument');
    if (operation !== 'match' && args.length !== 5) throw wrongArity('arop');
    const array = readArray(client, args[1]);
    const cursor = array && cursorOf(client).open(array, from, to);
    if (operation === 'match' || operation === 'used')
      reply.integer(cursor ? countEqual(cursor, args[5]) : 0);
    else if (cursor === undefined) reply.null();
    else if (operation === 'sum' || operation === 'min' || operation === 'max')
      replyArithmetic(reply, cursor, operation);
    else replyBitwise(reply, cursor, operation);
  },
};
