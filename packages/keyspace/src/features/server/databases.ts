import type { Slice } from '@russet/bytes';
import { int32Argument } from '../../arguments';
import type { Feature } from '../../catalog/catalog';
import type { CommandSpec } from '../../catalog/command';
import { ON_ALL_SHARDS } from '../../catalog/common';
import { lazyUserFlush } from '../../config/engine-settings';
import type { Database } from '../../data/database';
import { failure, SYNTAX_ERROR } from '../../errors';
import type { Client } from '../../runtime/client';
import { databaseArgument } from '../generic/moving';

function flush(client: Client, args: Slice[], flushed: Database[]): void {
  const { core } = client;
  if (args.length > 2 || (args.length === 2 && !args[1].is('sync') && !args[1].is('async')))
    throw SYNTAX_ERROR;
  const isAsync = args.length === 2 ? args[1].is('async') : core.config.get(lazyUserFlush);
  for (const database of flushed) database.flush();
  core.hooks.flushed.emit();
  client.propagateAll(args);
  const mayWait = !isAsync && client.canBlock && client.replyMode === 'on';
  // As in Redis, where such a flush always waits, the caller's own invalidation precedes the reply.
  if (mayWait) client.releasePushes();
  if (!mayWait || core.background.isPaused || core.reclaimer.pending === 0) {
    while (!isAsync && core.reclaimer.freeSome());
    client.reply.ok();
    return;
  }
  // Only the caller waits for the memory: everyone else is served between time slices.
  client.suspend();
  core.reclaimer.whenFreed(() => {
    client.reply.ok();
    client.resume();
  });
}

const flushing = {
  arity: -1,
  flags: 'write',
  categories: 'keyspace dangerous',
  tips: ON_ALL_SHARDS,
  syntax: '[ASYNC | SYNC]',
  reply: 'ok',
};

const commands: CommandSpec[] = [
  {
    ...flushing,
    name: 'flushdb',
    since: '1.0.0',
    summary: 'Deletes every key of the selected database.',
    run: (client, args) => flush(client, args, [client.db]),
  },
  {
    ...flushing,
    name: 'flushall',
    since: '1.0.0',
    summary: 'Deletes every key of every database.',
    run: (client, args) => flush(client, args, client.core.databases),
  },
  {
    name: 'dbsize',
    since: '1.0.0',
    arity: 1,
    reply: 'int',
    flags: 'readonly fast',
    categories: 'keyspace',
    tips: 'request_policy:all_shards response_policy:agg_sum',
    summary: 'Counts the keys of the selected database.',
    run: ({ db, reply }) => reply.integer(db.table.size),
  },
  {
    name: 'swapdb',
    since: '4.0.0',
    arity: 3,
    flags: 'write fast',
    categories: 'keyspace dangerous',
    syntax: 'index1 index2',
    reply: 'ok',
    summary: 'Exchanges the keys of two databases.',
    run(client, args) {
      if (client.core.isCluster) throw failure('SWAPDB is not allowed in cluster mode');
      int32Argument(args[1], failure('invalid first DB index'));
      int32Argument(args[2], failure('invalid second DB index'));
      const first = databaseArgument(client, args[1]);
      const second = databaseArgument(client, args[2]);
      if (first !== second) second.replaceTable(first.replaceTable(second.table));
      client.core.countChanges();
      client.reply.ok();
    },
  },
];

export const databases: Feature = { group: 'server', commands };
