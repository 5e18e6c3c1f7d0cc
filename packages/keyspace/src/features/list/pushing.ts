import type { Slice } from '@russet/bytes';
import { LIST, type List } from '@russet/containers/internals';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { EventClass } from '../../data/events';
import type { Client } from '../../runtime/client';
import { type End, HEAD, TAIL } from './shared';

function pushAll({ db, reply }: Client, list: List, args: Slice[], end: End): void {
  let bytes = 0;
  for (let i = 2; i < args.length; i++) bytes += args[i].length;
  list.reserve(bytes, args.length - 2);
  for (let i = 2; i < args.length; i++) list.add(args[i], end.isTail);
  reply.integer(list.length);
  db.changed(args[1], EventClass.List, end.push, args.length - 2);
}

function push(end: End): CommandSpec {
  return {
    name: end.push,
    since: '1.0.0',
    arity: -3,
    flags: 'write denyoom fast',
    keys: [keyAt(1, 'RW insert')],
    syntax: 'key element [element ...]',
    reply: 'int',
    summary: `Adds elements at a list's ${end.name}, creating the list if need be.`,
    run: (client, args) => pushAll(client, client.db.writeOrCreate(args[1], LIST), args, end),
  };
}

function pushIfPresent(end: End): CommandSpec {
  return {
    ...push(end),
    name: `${end.push}x`,
    since: '2.2.0',
    summary: `Adds elements at the ${end.name} of a list that exists.`,
    run(client, args) {
      const list = client.db.write(args[1])?.as(LIST);
      if (list === undefined) client.reply.integer(0);
      else pushAll(client, list, args, end);
    },
  };
}

export const pushingCommands = [HEAD, TAIL].flatMap((end) => [push(end), pushIfPresent(end)]);
