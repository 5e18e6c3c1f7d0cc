import { parseInt64, Slice, wordAddressable } from '@russet/bytes/internals';
import { LIST, type List } from '@russet/containers/internals';
import { timeoutArgument } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { EventClass } from '../../data/events';
import type { Client } from '../../runtime/client';
import type { FeedArgument } from '../../runtime/feed';
import { callableFromScripts } from '../shared/additions';
import { type End, endArgument, finishRemoval, HEAD, TAIL, takeFromEnd } from './shared';

export const KEYS = [keyAt(1, 'RW access delete'), keyAt(2, 'RW insert')];
export const ENDS_SYNTAX = '<LEFT | RIGHT> <LEFT | RIGHT>';

/** Keeps an element while the list that it came from changes. */
class HeldElement {
  private readonly short = new Slice(wordAddressable(1024));

  hold(element: Slice): Slice {
    const { short } = this;
    if (element.length > short.bytes.length) return element.clone();
    short.end = element.copyTo(short.bytes, 0);
    return short;
  }
}

/** Redis takes an integer out of a packed node as a number, and so counts no text for it when it is pushed. */
function textBytesOf(element: Slice, source: List, from: End): number {
  const node = from.isTail ? source.quicklist?.nodes.tail : source.quicklist?.nodes.head;
  return node?.plain === false && parseInt64(element) !== undefined ? 0 : element.length;
}

/** Moves an element from `args[1]` to `args[2]` and replies with it, or says that there is no source. */
function moveElement({ core, db, reply }: Client, args: Slice[], from: End, to: End): boolean {
  const source = db.write(args[1])?.as(LIST);
  if (source === undefined) return false;
  const isRotation = args[1].equals(args[2]);
  const target = isRotation ? source : db.writeOrCreate(args[2], LIST);
  const index = from.isTail ? source.length - 1 : 0;
  let element = source.seek(index, false).next();
  const textBytes = textBytesOf(element, source, from);
  reply.bulk(element);
  if (isRotation) {
    element = core.reuse(HeldElement).hold(element);
    source.cut(index, 1);
  }
  target.reserve(textBytes, 1);
  target.add(element, to.isTail);
  db.changed(args[2], EventClass.List, to.push, 0);
  if (isRotation) finishRemoval(db, args[1], source, from.pop, 1);
  else takeFromEnd(db, args[1], source, from, 1);
  return true;
}

/** The feed gets the command's `plainName` and its arguments without the timeout. */
function moveOrWait(client: Client, args: Slice[], from: End, to: End, plainName: string): void {
  const deadline = timeoutArgument(client, args[args.length - 1], 'seconds');
  if (moveElement(client, args, from, to)) {
    const replayed: FeedArgument[] = [plainName, args[1], args[2]];
    for (let i = 3; i < args.length - 1; i++) replayed.push(args[i]);
    client.propagateAll(replayed);
  } else if (client.canBlock) {
    client.core.blocking.block(client, args, { keys: [args[1]], type: 'list', deadline });
  } else {
    client.reply.null();
  }
}

const move: CommandSpec = {
  name: 'lmove',
  since: '6.2.0',
  arity: 5,
  flags: 'write denyoom',
  keys: KEYS,
  syntax: `source destination ${ENDS_SYNTAX}`,
  reply: 'text?',
  summary: 'Moves an element from an end of one list to an end of another.',
  run(client, args) {
    if (!moveElement(client, args, endArgument(args[3]), endArgument(args[4]))) client.reply.null();
  },
};

const moveTailToHead: CommandSpec = {
  name: 'rpoplpush',
  since: '1.2.0',
  arity: 3,
  flags: 'write denyoom',
  keys: KEYS,
  syntax: 'source destination',
  reply: 'text?',
  summary: 'Moves the tail of one list to the head of another.',
  run(client, args) {
    if (!moveElement(client, args, TAIL, HEAD)) client.reply.null();
  },
};

const blockingMove: CommandSpec = {
  name: 'blmove',
  since: '6.2.0',
  arity: 6,
  flags: 'write denyoom blocking',
  keys: KEYS,
  syntax: `source destination ${ENDS_SYNTAX} timeout`,
  reply: 'text?',
  additions: [callableFromScripts('7.2.0')],
  summary: 'Moves an element from an end of one list to an end of another, or waits for one.',
  run: (client, args) => moveOrWait(client, args, endArgument(args[3]), endArgument(args[4]), 'LMOVE'),
};

const blockingMoveTailToHead: CommandSpec = {
  name: 'brpoplpush',
  since: '2.2.0',
  arity: 4,
  flags: 'write denyoom blocking',
  keys: KEYS,
  syntax: 'source destination timeout',
  reply: 'text?',
  additions: [callableFromScripts('7.2.0')],
  summary: 'Moves the tail of one list to the head of another, or waits for one.',
  run: (client, args) => moveOrWait(client, args, TAIL, HEAD, 'RPOPLPUSH'),
};

export const movingCommands = [move, moveTailToHead, blockingMove, blockingMoveTailToHead];
