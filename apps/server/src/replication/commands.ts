import { parseInt64, type Slice } from '@russet/bytes';
import {
  type Client,
  CommandError,
  type CommandSpec,
  failure,
  integerArgument,
  integerBetween,
  quoted,
  SYNTAX_ERROR,
} from '@russet/keyspace/host';
import { splitArguments } from '@russet/resp';
import { Connection } from '../network/connection';
import type { Greeting } from './replica';
import { Replicas, type ResumePoint } from './replicas';
import { Role } from './role';
import { Waits } from './waits';

const SYNC_FLAGS = 'admin noscript no_async_loading no_multi';
const MAX_HOST_LENGTH = 255;

function startReplica(client: Client, from?: ResumePoint): void {
  const { core, transport } = client;
  if (client.kind === 'replica') return;
  if (!(transport instanceof Connection)) throw failure('SYNC and PSYNC need a network connection');
  if (core.isReplica && !core.use(Role).upstream?.isUp)
    throw new CommandError("NOMASTERLINK Can't SYNC while not connected with my master");
  if (client.reply.length > 0) throw failure('SYNC and PSYNC are invalid with pending output');
  const { contents, takesEndMark } = core.use(Replicas).greetingOf(client);
  if (contents !== 'everything' && !takesEndMark) throw failure('Filtered replica requires EOF capability');
  core.use(Replicas).add(transport, from);
}

const sync: CommandSpec = {
  name: 'sync',
  since: '1.0.0',
  arity: 1,
  reply: 'any',
  flags: SYNC_FLAGS,
  summary: 'Sends a snapshot, then every later write.',
  run: (client) => startReplica(client),
};

const psync: CommandSpec = {
  name: 'psync',
  since: '2.8.0',
  arity: -3,
  flags: SYNC_FLAGS,
  syntax: 'replicationid offset',
  reply: 'any',
  summary: 'Sends the writes from an offset on, after a snapshot if they are no longer in the backlog.',
  run(client, args) {
    if (args[3]?.is('failover')) throw failure('PSYNC FAILOVER is not supported');
    // The protocol names the first byte wanted, counting from 1.
    startReplica(client, { id: quoted(args[1], 64).toLowerCase(), offset: integerArgument(args[2]) - 1 });
  },
};

function filteredContents(filter: Slice): Greeting['contents'] {
  const kinds = splitArguments(filter);
  if (kinds === undefined) throw failure('Missing rdb-filter-only values');
  const unknown = kinds.find((kind) => !kind.is('functions'));
  if (unknown !== undefined) throw failure(`Unsupported rdb-filter-only option: ${quoted(unknown)}`);
  return kinds.length > 0 ? 'functions' : 'nothing';
}

function greet(greeting: Greeting, option: Slice, value: Slice): void {
  if (option.is('listening-port')) {
    greeting.port = integerArgument(value);
  } else if (option.is('ip-address')) {
    if (value.length > MAX_HOST_LENGTH)
      throw failure(`REPLCONF ip-address provided by replica instance is too long: ${value.length} bytes`);
    greeting.host = value.latin1().replace(/[^\w.:%-]/g, '?');
  } else if (option.is('capa')) {
    greeting.takesEndMark ||= value.is('eof');
    greeting.takesNewId ||= value.is('psync2');
  } else if (option.is('rdb-only')) {
    greeting.wantsOnlySnapshot = integerBetween(value, 0, 1) === 1;
  } else if (option.is('rdb-filter-only')) {
    greeting.contents = filteredContents(value);
  } else {
    throw failure(`Unrecognized REPLCONF option: ${quoted(option)}`);
  }
}

/** `ACK offset [FACK offset]`, which has no reply. */
function takeAcknowledgement(client: Client, args: Slice[]): void {
  const { core } = client;
  const offset = parseInt64(args[2]);
  const durableOffset = args[3]?.is('fack') ? parseInt64(args[4]) : -1;
  if (offset === undefined || durableOffset === undefined) return;
  core.use(Replicas).byClient.get(client)?.acknowledge(Number(offset), Number(durableOffset));
  core.peek(Waits)?.review();
}

const replconf: CommandSpec = {
  name: 'replconf',
  since: '3.0.0',
  arity: -1,
  flags: 'admin noscript loading stale allow_busy',
  syntax: '[option value [option value ...]]',
  reply: 'any',
  summary: 'What a replica and its primary tell each other about their link.',
  run(client, args) {
    const { core } = client;
    if (args.length % 2 === 0) throw SYNTAX_ERROR;
    if (args[1]?.is('ack')) {
      takeAcknowledgement(client, args);
    } else if (args[1]?.is('getack')) {
      core.peek(Role)?.upstream?.link?.acknowledge();
    } else {
      const greeting = core.use(Replicas).greetingOf(client);
      for (let i = 1; i < args.length; i += 2) greet(greeting, args[i], args[i + 1]);
      client.reply.ok();
    }
  },
};

const replicaOf: CommandSpec = {
  name: 'replicaof',
  since: '5.0.0',
  arity: 3,
  flags: 'admin noscript stale no_async_loading',
  syntax: '<host port | NO ONE>',
  reply: 'status',
  summary: "Follows a primary, whose data replaces this server's. NO ONE makes this a primary.",
  run({ core, kind, reply }, args) {
    if (core.isCluster) throw failure('REPLICAOF not allowed in cluster mode.');
    const role = core.use(Role);
    if (args[1].is('no') && args[2].is('one')) {
      role.promote();
      return reply.ok();
    }
    if (kind === 'replica') throw failure('Command is not valid when client is a replica.');
    const host = quoted(args[1]);
    const port = integerBetween(args[2], 0, 65535, failure('Invalid master port'));
    if (!/^[!-~]+$/.test(host)) throw failure('Invalid master host');
    const present = role.upstream?.primary;
    if (present?.host.toLowerCase() === host.toLowerCase() && present.port === port)
      return reply.status('OK Already connected to specified master');
    role.follow({ host, port });
    reply.ok();
  },
};

const role: CommandSpec = {
  name: 'role',
  since: '2.8.12',
  arity: 1,
  reply: 'any[]',
  flags: 'noscript loading stale fast',
  categories: 'admin dangerous',
  summary: 'Says whether this is a primary or a replica, and how far replication has got.',
  run({ core, reply }) {
    const { history, byClient } = core.use(Replicas);
    const upstream = core.peek(Role)?.upstream;
    if (upstream === undefined) {
      const online = [...byClient.values()].filter(({ phase }) => phase === 'online');
      reply.array(3);
      reply.text('master');
      reply.integer(history.offset);
      reply.array(online.length);
      for (const { host, greeting, acknowledgedOffset } of online)
        reply.texts([host, `${greeting.port}`, `${acknowledgedOffset}`]);
    } else {
      reply.array(5);
      reply.text('slave');
      reply.text(upstream.primary.host);
      reply.integer(upstream.primary.port);
      reply.text(upstream.link?.state ?? 'connect');
      reply.integer(upstream.isUp ? history.offset : -1);
    }
  },
};

const slaveOf: CommandSpec = {
  ...replicaOf,
  name: 'slaveof',
  since: '1.0.0',
  summary: 'The old name of REPLICAOF.',
};

export const REPLICATION_COMMANDS = [sync, psync, replconf, replicaOf, slaveOf, role];
