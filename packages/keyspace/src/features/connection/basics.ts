import { int32Argument } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { ON_ALL_SHARDS } from '../../catalog/common';
import { failure, wrongArity } from '../../errors';
import { databaseArgument } from '../generic/moving';

export const HANDSHAKE_FLAGS = 'noscript loading stale fast no_auth allow_busy';

export const basicCommands: CommandSpec[] = [
  {
    name: 'ping',
    since: '1.0.0',
    arity: -1,
    flags: 'fast',
    tips: ON_ALL_SHARDS,
    syntax: '[message]',
    reply: 'more: text; status',
    summary: 'Answers PONG, or with the message.',
    run({ reply, subscriptionCount }, args) {
      if (args.length > 2) throw wrongArity('ping');
      if (subscriptionCount > 0 && reply.protocol === 2) reply.texts(['pong', args[1]?.latin1() ?? '']);
      else if (args.length === 2) reply.bulk(args[1]);
      else reply.status('PONG');
    },
  },
  {
    name: 'echo',
    since: '1.0.0',
    arity: 2,
    flags: 'loading stale fast',
    syntax: 'message',
    reply: 'text',
    summary: 'Answers with the message.',
    run: ({ reply }, args) => reply.bulk(args[1]),
  },
  {
    name: 'select',
    since: '1.0.0',
    arity: 2,
    flags: 'loading stale fast',
    syntax: 'index',
    reply: 'ok',
    summary: 'Chooses the database for later commands.',
    run(client, args) {
      if (client.core.isCluster && int32Argument(args[1]) !== 0)
        throw failure('SELECT is not allowed in cluster mode');
      client.db = databaseArgument(client, args[1]);
      client.reply.ok();
    },
  },
  {
    name: 'quit',
    since: '1.0.0',
    arity: -1,
    reply: 'ok',
    flags: `${HANDSHAKE_FLAGS} not_queued`,
    summary: 'Closes the connection after this reply.',
    run(client) {
      client.reply.ok();
      client.closesAfterReply = true;
    },
  },
  {
    name: 'reset',
    since: '6.2.0',
    arity: 1,
    reply: 'status',
    flags: `${HANDSHAKE_FLAGS} not_queued`,
    summary: 'Makes the connection as it was when new.',
    run(client) {
      const { core } = client;
      if (client.kind !== 'normal') throw failure('can only reset normal client connections');
      core.hooks.clientReset.emit(client);
      client.transaction = undefined;
      client.db = core.databases[0];
      client.name = '';
      client.username = 'default';
      client.isAuthenticated = client.isTrusted || !core.requiresPassword;
      client.replyMode = 'on';
      client.readsFromReplica = false;
      client.touchesKeys = true;
      client.isEvictable = true;
      client.reply.protocol = 2;
      client.reply.status('RESET');
    },
  },
];
