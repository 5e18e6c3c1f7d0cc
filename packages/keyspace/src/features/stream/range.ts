import type { Slice } from '@russet/bytes';
import { StreamId } from '@russet/containers';
import { integerArgument } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { SYNTAX_ERROR } from '../../errors';
import type { Client } from '../../runtime/client';
import { readStream } from './access';
import { boundArgument } from './ids';
import { entriesIn, replyRange } from './replies';

function range({ core, db, reply }: Client, args: Slice[], reverse: boolean): void {
  const low = boundArgument(args[reverse ? 3 : 2], 'start', new StreamId());
  const high = boundArgument(args[reverse ? 2 : 3], 'end', new StreamId());
  let count = Infinity;
  for (let i = 4; i < args.length; i += 2) {
    if (!args[i].is('count') || i + 1 === args.length) throw SYNTAX_ERROR;
    count = integerArgument(args[i + 1]);
  }
  const stream = readStream(db, args[1]);
  if (stream === undefined) reply.array(0);
  else if (count <= 0) reply.nullArray();
  else replyRange(reply, entriesIn(core, stream, low, high, reverse), count);
}

export const xrange: CommandSpec = {
  name: 'xrange',
  since: '5.0.0',
  arity: -4,
  flags: 'readonly',
  keys: [keyAt(1, 'RO access')],
  syntax: 'key start end [COUNT count]',
  reply: 'COUNT: [text, text[]][]?; [text, text[]][]',
  summary: 'Returns the entries between two IDs, oldest first.',
  run: (client, args) => range(client, args, false),
};

export const xrevrange: CommandSpec = {
  ...xrange,
  name: 'xrevrange',
  since: '5.0.0',
  syntax: 'key end start [COUNT count]',
  summary: 'Returns the entries between two IDs, newest first.',
  run: (client, args) => range(client, args, true),
};

export const xlen: CommandSpec = {
  name: 'xlen',
  since: '5.0.0',
  arity: 2,
  flags: 'readonly fast',
  keys: [keyAt(1, 'RO')],
  syntax: 'key',
  reply: 'int',
  summary: 'Counts the entries of a stream.',
  run: ({ db, reply }, args) => reply.integer(readStream(db, args[1])?.length ?? 0),
};
