import type { Slice } from '@russet/bytes';
import { badSubcommand } from '../../arguments';
import type { Feature } from '../../catalog/catalog';
import type { CommandSpec } from '../../catalog/command';
import { keyAt, keysFrom } from '../../catalog/key-specs';
import { failure } from '../../errors';
import type { Client } from '../../runtime/client';
import { FeedTarget } from '../../runtime/feed';
import { ensureRoomForKeys } from '../../runtime/many-keys';
import { matches } from '../shared/scanning';
import { notifyKeyspaceEvents } from './notifications';
import { PubSub, type SubscriptionKind } from './pubsub';

const PREFIXES = { channel: '', pattern: 'p', shard: 's' };
const NOUNS = { channel: 'channel', pattern: 'pattern', shard: 'shardchannel' };
const SINCE = { channel: '2.0.0', pattern: '2.0.0', shard: '7.0.0' } as const;
const FLAGS = 'pubsub loading stale';

function confirm(client: Client, kind: SubscriptionKind, action: string, name: string | undefined): void {
  const { reply } = client;
  const shardCount = client.core.use(PubSub).shard.of(client).size;
  reply.push(3);
  reply.text(PREFIXES[kind] + action);
  if (name === undefined) reply.null();
  else reply.text(name);
  reply.integer(kind === 'shard' ? shardCount : client.subscriptionCount - shardCount);
}

function namesIn(args: Slice[]): string[] {
  return args.slice(1).map((name) => name.latin1());
}

function subscribing(kind: SubscriptionKind): CommandSpec[] {
  const noun = NOUNS[kind];
  const keys = kind === 'shard' ? [keysFrom(1, 'not_key')] : [];
  const subscribe: CommandSpec = {
    name: `${PREFIXES[kind]}subscribe`,
    since: SINCE[kind],
    arity: -2,
    flags: `${FLAGS} noscript denyoom`,
    keys,
    syntax: `${noun} [${noun} ...]`,
    reply: '[text, text, int]',
    summary: `Starts receiving the messages of each ${noun}.`,
    run(client, args) {
      if (kind === 'shard' && client.transaction !== undefined) {
        throw failure("SSUBSCRIBE isn't allowed for a DENY BLOCKING client");
      }
      ensureRoomForKeys(client.core, args.length);
      for (const name of namesIn(args)) {
        client.core.use(PubSub).subscribe(client, kind, name);
        confirm(client, kind, 'subscribe', name);
      }
    },
  };
  const unsubscribe: CommandSpec = {
    name: `${PREFIXES[kind]}unsubscribe`,
    since: SINCE[kind],
    arity: -1,
    flags: `${FLAGS} noscript`,
    keys,
    syntax: `[${noun} [${noun} ...]]`,
    reply: '[text, text?, int]',
    summary: `Stops receiving the messages of each ${noun}, or of all.`,
    run(client, args) {
      const pubsub = client.core.use(PubSub);
      const names = args.length > 1 ? namesIn(args) : [...pubsub[kind].of(client)];
      if (names.length === 0) confirm(client, kind, 'unsubscribe', undefined);
      for (const name of names) {
        pubsub.unsubscribe(client, kind, name);
        confirm(client, kind, 'unsubscribe', name);
      }
    },
  };
  return [subscribe, unsubscribe];
}

function publishing(kind: 'channel' | 'shard'): CommandSpec {
  return {
    name: `${PREFIXES[kind]}publish`,
    since: SINCE[kind],
    arity: 3,
    flags: `${FLAGS} fast may_replicate`,
    keys: kind === 'shard' ? [keyAt(1, 'not_key')] : [],
    syntax: `${NOUNS[kind]} message`,
    reply: 'int',
    summary: `Sends a message to the subscribers of a ${NOUNS[kind]}.`,
    run({ core, db, reply }, args) {
      const pubsub = core.use(PubSub);
      reply.integer(
        kind === 'shard' ? pubsub.publishToShard(args[1], args[2]) : pubsub.publish(args[1], args[2]),
      );
      if (core.isCluster) core.hooks.published.emit(args[1], args[2], kind === 'shard');
      else core.feed.append(db.index, args, FeedTarget.Replicas);
    },
  };
}

function inspecting(kind: 'channel' | 'shard'): CommandSpec[] {
  const since = kind === 'shard' ? SINCE.shard : '2.8.0';
  const prefix = kind === 'shard' ? 'shard' : '';
  const noun = NOUNS[kind];
  const channels: CommandSpec = {
    name: `${prefix}channels`,
    since,
    arity: -2,
    flags: FLAGS,
    syntax: '[pattern]',
    reply: 'text[]',
    summary: `Names each ${noun} that has a subscriber.`,
    run({ core, reply }, args) {
      if (args.length > 3) throw badSubcommand(args);
      const { topics } = core.use(PubSub)[kind];
      reply.texts([...topics].filter(([, { name }]) => matches(args[2], name)).map(([name]) => name));
    },
  };
  const numSub: CommandSpec = {
    name: `${prefix}numsub`,
    since,
    arity: -2,
    flags: FLAGS,
    syntax: `[${noun} [${noun} ...]]`,
    reply: '(text | int)[]',
    summary: `Counts the subscribers of each ${noun}.`,
    run({ core, reply }, [, , ...names]) {
      reply.array(names.length * 2);
      for (const name of names) {
        reply.bulk(name);
        reply.integer(core.use(PubSub)[kind].topics.get(name.latin1())?.clients.size ?? 0);
      }
    },
  };
  return [channels, numSub];
}

const numPat: CommandSpec = {
  name: 'numpat',
  since: '2.8.0',
  arity: 2,
  reply: 'int',
  flags: FLAGS,
  summary: 'Counts the patterns that have a subscriber.',
  run: ({ core, reply }) => reply.integer(core.use(PubSub).pattern.topics.size),
};

export const pubsub: Feature = {
  group: 'pubsub',
  settings: [notifyKeyspaceEvents],
  commands: [
    ...subscribing('channel'),
    ...subscribing('pattern'),
    ...subscribing('shard'),
    publishing('channel'),
    publishing('shard'),
    {
      name: 'pubsub',
      since: '2.8.0',
      arity: -2,
      reply: 'subcommand',
      summary: 'Shows the subscriptions.',
      subcommands: [...inspecting('channel'), ...inspecting('shard'), numPat],
    },
  ],
  info: {
    stats(core) {
      const { channel, pattern, shard } = core.use(PubSub);
      return {
        pubsub_channels: channel.topics.size,
        pubsub_patterns: pattern.topics.size,
        pubsubshard_channels: shard.topics.size,
      };
    },
  },
};
