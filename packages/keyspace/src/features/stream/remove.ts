import { INT64_MAX, type Slice } from '@russet/bytes/internals';
import type { ReferencePolicy, Stream, StreamId } from '@russet/containers';
import { integerBetween } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { EventClass } from '../../data/events';
import { failure, SYNTAX_ERROR } from '../../errors';
import type { Client } from '../../runtime/client';
import { changedQuietly, consumeStream, writeStream } from './access';
import { checkIds, idArgument } from './ids';
import { POLICY_SYNTAX, policyNamed, TRIM_SYNTAX, TrimOptions } from './trim-options';

export const xtrim: CommandSpec = {
  name: 'xtrim',
  since: '5.0.0',
  arity: -4,
  flags: 'write',
  tips: 'nondeterministic_output',
  keys: [keyAt(1, 'RW delete')],
  syntax: `key ${TRIM_SYNTAX} ${POLICY_SYNTAX}`,
  additions: [{ since: '8.2.0', options: 'KEEPREF DELREF ACKED' }],
  reply: 'int',
  summary: 'Removes the oldest entries, down to a length or up to an ID.',
  run(client, args) {
    const trim = client.core.reuse(TrimOptions);
    trim.reset();
    for (let at = 2, next = at; at < args.length; at = next) {
      next = trim.read(args, at);
      if (next === at) throw SYNTAX_ERROR;
    }
    trim.finish(client, true);
    const stream = writeStream(client.db, args[1]);
    const removed = stream === undefined ? 0 : trim.apply(stream);
    client.reply.integer(removed);
    if (stream === undefined || removed === 0) return;
    client.db.changed(args[1], EventClass.Stream, 'xtrim', removed);
    if (trim.approximate) client.propagateAll(trim.addReplayed([args[0], args[1]], stream));
  },
};

export const xdel: CommandSpec = {
  name: 'xdel',
  since: '5.0.0',
  arity: -3,
  flags: 'write fast',
  keys: [keyAt(1, 'RW delete')],
  syntax: 'key id [id ...]',
  reply: 'int',
  summary: 'Removes entries by ID, and counts those that existed.',
  run({ db, reply }, args) {
    const stream = writeStream(db, args[1]);
    if (stream === undefined) return reply.integer(0);
    checkIds(args, 2, args.length);
    let deleted = 0;
    for (let i = 2; i < args.length; i++) if (stream.delete(idArgument(args[i]))) deleted++;
    if (deleted > 0) db.changed(args[1], EventClass.Stream, 'xdel', deleted);
    reply.integer(deleted);
  },
};

enum Outcome {
  Missing = -1,
  Deleted = 1,
  StillReferenced = 2,
}

interface Deletion {
  policy: ReferencePolicy;
  /** The IDs are `args[from]` up to `args[to]`. */
  from: number;
  to: number;
}

const BAD_ID_COUNT = failure('Number of IDs must be a positive integer');

function readDeletion(args: Slice[], at: number): Deletion {
  let policy: ReferencePolicy | undefined;
  let from = 0;
  let to = 0;
  while (at < args.length) {
    if (args[at].is('ids') && at + 1 < args.length) {
      from = at + 2;
      to = from + integerBetween(args[at + 1], 1, INT64_MAX, BAD_ID_COUNT);
      if (to > args.length) throw failure('The `numids` parameter must match the number of arguments');
      at = to;
    } else {
      if (policy !== undefined) throw SYNTAX_ERROR;
      policy = policyNamed(args[at++]);
      if (policy === undefined) throw SYNTAX_ERROR;
    }
  }
  if (from === 0) throw failure('IDS option is required');
  return { policy: policy ?? 'keep', from, to };
}

function replyAllMissing({ reply }: Client, { from, to }: Deletion): void {
  reply.array(to - from);
  for (let i = from; i < to; i++) reply.integer(Outcome.Missing);
}

function pendingCount({ groups }: Stream): number {
  return groups.reduce((count, { pending }) => count + pending.size, 0);
}

function deleteEach(
  { db, reply }: Client,
  args: Slice[],
  stream: Stream,
  { from, to }: Deletion,
  deleteOne: (id: StreamId) => Outcome,
): void {
  checkIds(args, from, to);
  const { length } = stream;
  const pending = pendingCount(stream);
  reply.array(to - from);
  for (let i = from; i < to; i++) reply.integer(deleteOne(idArgument(args[i])));
  if (stream.length < length) db.changed(args[1], EventClass.Stream, 'xdel', length - stream.length);
  else if (pendingCount(stream) < pending) changedQuietly(db, args[1]);
}

export const xdelex: CommandSpec = {
  name: 'xdelex',
  since: '8.2.0',
  arity: -5,
  flags: 'write fast',
  keys: [keyAt(1, 'RW delete')],
  syntax: `key ${POLICY_SYNTAX} IDS numids id [id ...]`,
  reply: 'int[]',
  summary: 'Removes entries by ID, with a choice of what to do about those that groups still need.',
  run(client, args) {
    const stream = writeStream(client.db, args[1]);
    const deletion = readDeletion(args, 2);
    if (stream === undefined) return replyAllMissing(client, deletion);
    deleteEach(client, args, stream, deletion, (id) => {
      if (!stream.unreference(deletion.policy, id)) return Outcome.StillReferenced;
      return stream.delete(id) ? Outcome.Deleted : Outcome.Missing;
    });
  },
};

export const xackdel: CommandSpec = {
  name: 'xackdel',
  since: '8.2.0',
  arity: -6,
  flags: 'write fast',
  keys: [keyAt(1, 'RW update delete')],
  syntax: `key group ${POLICY_SYNTAX} IDS numids id [id ...]`,
  reply: 'int[]',
  summary: 'Acknowledges pending entries and removes them from the stream.',
  run(client, args) {
    const stream = consumeStream(client.db, args[1]);
    const deletion = readDeletion(args, 3);
    const group = stream?.group(args[2]);
    if (stream === undefined || group === undefined) return replyAllMissing(client, deletion);
    deleteEach(client, args, stream, deletion, (id) => {
      if (!group.acknowledge(id)) return Outcome.Missing;
      if (!stream.unreference(deletion.policy, id)) return Outcome.StillReferenced;
      stream.delete(id);
      return Outcome.Deleted;
    });
  },
};
