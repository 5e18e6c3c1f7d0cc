import type { Slice } from '@russet/bytes';
import { LIST, type List } from '@russet/containers/internals';
import { countArgument, timeoutArgument } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keyAt, keysCountedAt, keysFrom } from '../../catalog/key-specs';
import { wrongArity } from '../../errors';
import type { Client } from '../../runtime/client';
import { callableFromScripts } from '../shared/additions';
import { multiPopArguments, waitForKeys } from '../shared/multi-pop';
import { type End, endArgument, HEAD, replyElements, TAIL, takeFromEnd } from './shared';

const POPPED = 'RW access delete';
const MULTI_POP_SYNTAX = 'numkeys key [key ...] <LEFT | RIGHT> [COUNT count]';

function popOne({ db, reply }: Client, key: Slice, list: List, end: End): void {
  reply.bulk(list.seek(end.isTail ? list.length - 1 : 0, false).next());
  takeFromEnd(db, key, list, end, 1);
}

/** Returns how many elements there were to take. */
function popMany({ db, reply }: Client, key: Slice, list: List, end: End, wanted: number): number {
  const { length } = list;
  const count = Math.min(wanted, length);
  replyElements(reply, list, end.isTail ? length - 1 : 0, count, end.isTail);
  if (count > 0) takeFromEnd(db, key, list, end, count);
  return count;
}

/** Pops from the first of the keys that exists, and says whether one did. With a count, the reply nests. */
function popFirst(client: Client, keys: Slice[], end: End, count: number | undefined): boolean {
  for (const key of keys) {
    const list = client.db.write(key)?.as(LIST);
    if (list === undefined) continue;
    client.reply.array(2);
    client.reply.bulk(key);
    if (count === undefined) {
      popOne(client, key, list, end);
      client.propagate(end.popCommand, key);
    } else {
      client.propagate(end.popCommand, key, popMany(client, key, list, end, count));
    }
    return true;
  }
  return false;
}

function pop(end: End): CommandSpec {
  return {
    name: end.pop,
    since: '1.0.0',
    arity: -2,
    flags: 'write fast',
    keys: [keyAt(1, POPPED)],
    syntax: 'key [count]',
    reply: 'more: text[]?; text?',
    summary: `Takes elements from a list's ${end.name}.`,
    run(client, args) {
      if (args.length > 3) throw wrongArity(end.pop);
      const count = args.length === 3 ? countArgument(args[2]) : undefined;
      const list = client.db.write(args[1])?.as(LIST);
      if (list === undefined) return count === undefined ? client.reply.null() : client.reply.nullArray();
      if (count === undefined) popOne(client, args[1], list, end);
      else popMany(client, args[1], list, end, count);
    },
  };
}

function blockingPop(end: End): CommandSpec {
  return {
    name: `b${end.pop}`,
    since: '2.0.0',
    arity: -3,
    flags: 'write blocking',
    keys: [keysFrom(1, POPPED, { last: -2 })],
    syntax: 'key [key ...] timeout',
    reply: '[text, text]?',
    additions: [callableFromScripts('7.2.0')],
    summary: `Takes the ${end.name} of the first list that exists, or waits for one.`,
    run(client, args) {
      const deadline = timeoutArgument(client, args[args.length - 1], 'seconds');
      const keys = args.slice(1, -1);
      if (!popFirst(client, keys, end, undefined)) waitForKeys(client, args, keys, 'list', deadline);
    },
  };
}

const multiPop: CommandSpec = {
  name: 'lmpop',
  since: '7.0.0',
  arity: -4,
  flags: 'write',
  keys: [keysCountedAt(1, POPPED)],
  syntax: MULTI_POP_SYNTAX,
  reply: '[text, text[]]?',
  summary: 'Takes elements from the first list that exists.',
  run(client, args) {
    const { keys, end, count } = multiPopArguments(args, 1, endArgument);
    if (!popFirst(client, keys, end, count)) client.reply.nullArray();
  },
};

const blockingMultiPop: CommandSpec = {
  name: 'blmpop',
  since: '7.0.0',
  arity: -5,
  flags: 'write blocking',
  keys: [keysCountedAt(2, POPPED)],
  syntax: `timeout ${MULTI_POP_SYNTAX}`,
  reply: '[text, text[]]?',
  summary: 'Takes elements from the first list that exists, or waits for one.',
  run(client, args) {
    const { keys, end, count } = multiPopArguments(args, 2, endArgument);
    const deadline = timeoutArgument(client, args[1], 'seconds');
    if (!popFirst(client, keys, end, count)) waitForKeys(client, args, keys, 'list', deadline);
  },
};

export const poppingCommands = [
  pop(HEAD),
  pop(TAIL),
  blockingPop(HEAD),
  blockingPop(TAIL),
  multiPop,
  blockingMultiPop,
];
