import { Slice, StringList } from '@russet/bytes/internals';
import { LIST, type List } from '@russet/containers/internals';
import { integerBetween, timeoutArgument } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { EventClass } from '../../data/events';
import { failure, SYNTAX_ERROR } from '../../errors';
import type { Client } from '../../runtime/client';
import type { FeedArgument } from '../../runtime/feed';
import { ENDS_SYNTAX, KEYS } from './moving';
import { type End, endArgument, finishRemoval, HEAD, TAIL, takeFromEnd } from './shared';

const HOW_MANY_SYNTAX = '[<COUNT count | EXACTLY exactly> <OBO | BULK>]';
const NO_COUNT = failure('count should be greater than 0');

interface Move {
  from: End;
  to: End;
  least: number;
  most: number;
  /** Whether the elements end up in the opposite order, as they do one by one between like ends. */
  reverses: boolean;
}

/** The options start at `at`. */
function moveArguments(args: Slice[], at: number): Move {
  const from = endArgument(args[3]);
  const to = endArgument(args[4]);
  if (args.length === at) return { from, to, least: 1, most: 1, reverses: false };
  const isExact = args[at].is('exactly');
  if (args.length !== at + 3 || !(isExact || args[at].is('count'))) throw SYNTAX_ERROR;
  const most = integerBetween(args[at + 1], 1, Infinity, NO_COUNT);
  const isOneByOne = args[at + 2].is('obo');
  if (!isOneByOne && !args[at + 2].is('bulk')) throw SYNTAX_ERROR;
  return { from, to, least: isExact ? most : 1, most, reverses: isOneByOne && from === to };
}

/** The elements on their way, in the order that they will lie in. */
class Cargo extends StringList {
  private readonly element = new Slice();

  at(index: number, into = this.element): Slice {
    return this.read(index, into) as Slice;
  }

  /** In the order of pushing them at an end. */
  pushed(end: End, index: number, into?: Slice): Slice {
    return this.at(end.isTail ? index : this.length - 1 - index, into);
  }

  /** Returns the bytes of their texts. */
  load(source: List, count: number, { from, reverses }: Move): number {
    const first = from.isTail ? source.length - count : 0;
    const cursor = source.seek(reverses ? first + count - 1 : first, reverses);
    let bytes = 0;
    for (let i = 0; i < count; i++) {
      const element = cursor.next();
      bytes += element.length;
      this.push(element);
    }
    return bytes;
  }
}

/** Redis 8.8 must be able to follow. A list that goes whole into itself is never emptied, or it would lose its deadline. */
function propagate(client: Client, args: Slice[], cargo: Cargo, move: Move, isWholeRotation: boolean): void {
  const { from, to } = isWholeRotation ? { from: HEAD, to: TAIL } : move;
  const push: FeedArgument[] = [to.push.toUpperCase(), args[2]];
  for (let i = 0; i < cargo.length; i++) push.push(cargo.pushed(to, i, new Slice()));
  const pop = [from.popCommand, args[1], cargo.length];
  client.propagateAll(isWholeRotation ? push : pop);
  client.propagateAll(isWholeRotation ? pop : push);
}

/** Replies with the elements that it has moved, or says that there are too few. */
function moveElements(client: Client, args: Slice[], move: Move): boolean {
  const { core, db, reply } = client;
  const { from, to } = move;
  const source = db.write(args[1])?.as(LIST);
  if (source === undefined || source.length < move.least) return false;
  const { length } = source;
  const count = Math.min(length, move.most);
  const isRotation = args[1].equals(args[2]);
  const cargo = core.reuse(Cargo);
  try {
    if (!isRotation) db.find(args[2])?.as(LIST);
    const bytes = cargo.load(source, count, move);
    core.context.heap.ensureRoom(bytes * 2 + count * 16);
    if (core.feed.isActive) core.context.heap.ensureScratchRoom(count * 64);
    const target = isRotation ? source : db.writeOrCreate(args[2], LIST);
    if (isRotation) source.cut(from.isTail ? length - count : 0, count);
    target.reserve(bytes, count);
    reply.array(count);
    for (let i = 0; i < count; i++) {
      target.add(cargo.pushed(to, i), to.isTail);
      reply.bulk(cargo.at(i));
    }
    if (core.feed.isActive) propagate(client, args, cargo, move, isRotation && count === length);
  } finally {
    cargo.clear();
  }
  db.changed(args[2], EventClass.List, to.push, 0);
  if (isRotation) finishRemoval(db, args[1], source, from.pop, count);
  else takeFromEnd(db, args[1], source, from, count);
  return true;
}

const moveMany: CommandSpec = {
  name: 'lmovem',
  since: '8.10.0',
  arity: -5,
  flags: 'write denyoom',
  keys: KEYS,
  syntax: `source destination ${ENDS_SYNTAX} ${HOW_MANY_SYNTAX}`,
  reply: 'text[]?',
  summary: 'Moves several elements from an end of one list to an end of another.',
  run(client, args) {
    if (!moveElements(client, args, moveArguments(args, 5))) client.reply.nullArray();
  },
};

const blockingMoveMany: CommandSpec = {
  ...moveMany,
  name: 'blmovem',
  arity: -6,
  flags: 'write denyoom blocking',
  syntax: `source destination ${ENDS_SYNTAX} timeout ${HOW_MANY_SYNTAX}`,
  summary: 'Moves several elements from an end of one list to an end of another, or waits for enough.',
  run(client, args) {
    const move = moveArguments(args, 6);
    const deadline = timeoutArgument(client, args[5], 'seconds');
    if (moveElements(client, args, move)) return;
    if (client.canBlock)
      client.core.blocking.block(client, args, { keys: [args[1]], type: 'list', deadline });
    else client.reply.nullArray();
  },
};

export const movingManyCommands = [moveMany, blockingMoveMany];
