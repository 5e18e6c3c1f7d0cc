import type { Slice } from '@russet/bytes';
import {
  badSubcommand,
  type CommandSpec,
  failure,
  helpSubcommand,
  integerArgument,
  quoted,
  replyTree,
  SLOT_COUNT,
  SYNTAX_ERROR,
  slotOf,
} from '@russet/keyspace/host';
import { failOver } from './failover';
import { keysIn } from './keys';
import type { Member, Place } from './layout';
import { nodeOf } from './membership';
import { infoReport, nodeLine, shardsReport, slotsReport } from './reports';
import { SLOT_COMMANDS } from './slot-commands';
import { ADMIN, type Subcommand, VARIES } from './subcommand';
import { betweenCommands } from './waiting';

const REPORT = { arity: 2, flags: 'loading stale', tips: VARIES };
const ABOUT_NODE = { arity: 3, flags: 'admin loading stale', tips: VARIES, syntax: 'node-id' };

function memberArgument({ layout }: Place, id: Slice): Member {
  const member = layout.members.find((each) => each.id === id.latin1());
  if (member === undefined) throw failure(`Unknown node ${quoted(id)}`);
  return member;
}

const replicas: Subcommand = {
  ...ABOUT_NODE,
  name: 'replicas',
  since: '5.0.0',
  reply: 'text[]',
  summary: "Describes a primary's replicas, as NODES does.",
  run(place, client, args) {
    const { isPrimary, shard } = memberArgument(place, args[2]);
    if (!isPrimary) throw failure('The specified node is not a master');
    client.reply.texts(shard.replicas.map((replica) => nodeLine(place, client, replica)));
  },
};

const REPORTS: Subcommand[] = [
  {
    ...REPORT,
    name: 'info',
    since: '3.0.0',
    reply: 'text',
    summary: "Reports the cluster's state and size.",
    run: (place, { reply }) => reply.verbatim(infoReport(place)),
  },
  {
    ...REPORT,
    name: 'slots',
    since: '3.0.0',
    reply: 'any[]',
    summary: 'Lists the ranges of slots, each with its primary and replicas.',
    run: (place, client) => replyTree(client.reply, slotsReport(place, client)),
  },
  {
    ...REPORT,
    name: 'shards',
    since: '7.0.0',
    reply: 'any[]',
    summary: 'Lists the shards, each with its slots and nodes.',
    run: (place, client) => replyTree(client.reply, shardsReport(place, client)),
  },
  {
    ...REPORT,
    name: 'nodes',
    since: '3.0.0',
    reply: 'text',
    summary: 'Describes each node in a line.',
    run: (place, client) =>
      client.reply.verbatim(
        place.layout.members.map((each) => `${nodeLine(place, client, each)}\n`).join(''),
      ),
  },
  {
    ...REPORT,
    name: 'myid',
    since: '3.0.0',
    tips: undefined,
    reply: 'text',
    summary: "Returns this node's id.",
    run: ({ self }, { reply }) => reply.text(self.id),
  },
  {
    ...REPORT,
    name: 'myshardid',
    since: '7.2.0',
    reply: 'text',
    summary: "Returns the id of this node's shard.",
    run: ({ self }, { reply }) => reply.text(self.shard.id),
  },
  {
    ...REPORT,
    name: 'links',
    since: '7.0.0',
    reply: 'any[]',
    summary: 'Lists the links of the cluster bus, of which Russet has none.',
    run: (_, { reply }) => reply.array(0),
  },
  replicas,
  { ...replicas, name: 'slaves', since: '3.0.0', summary: 'The old name of CLUSTER REPLICAS.' },
  {
    ...ABOUT_NODE,
    name: 'count-failure-reports',
    since: '3.0.0',
    reply: 'int',
    summary: 'Counts the reports that a node is failing, of which Russet sends none.',
    run(place, { reply }, args) {
      memberArgument(place, args[2]);
      reply.integer(0);
    },
  },
];

const isSlot = (slot: number) => slot >= 0 && slot < SLOT_COUNT;

const ABOUT_KEYS: Subcommand[] = [
  {
    name: 'keyslot',
    since: '3.0.0',
    arity: 3,
    flags: 'loading stale',
    syntax: 'key',
    reply: 'int',
    summary: "Returns a key's hash slot.",
    run: (_, { reply }, args) => reply.integer(slotOf(args[2])),
  },
  {
    name: 'countkeysinslot',
    since: '3.0.0',
    arity: 3,
    flags: 'stale',
    syntax: 'slot',
    reply: 'int',
    summary: "Counts this node's keys in a slot.",
    run(_, { core, reply }, args) {
      const slot = integerArgument(args[2]);
      if (!isSlot(slot)) throw failure('Invalid slot');
      reply.integer(keysIn(core, (each) => each === slot).length);
    },
  },
  {
    name: 'getkeysinslot',
    since: '3.0.0',
    arity: 4,
    flags: 'stale',
    tips: VARIES,
    syntax: 'slot count',
    reply: 'text[]',
    summary: "Lists some of this node's keys in a slot.",
    run(_, { core, reply }, args) {
      const slot = integerArgument(args[2]);
      let wanted = integerArgument(args[3]);
      if (!isSlot(slot) || wanted < 0) throw failure('Invalid slot or number of keys');
      replyTree(
        reply,
        keysIn(core, (each) => each === slot && wanted-- > 0),
      );
    },
  },
];

const failover: Subcommand = {
  name: 'failover',
  since: '3.0.0',
  arity: -2,
  flags: ADMIN,
  syntax: '[FORCE | TAKEOVER]',
  reply: 'ok',
  summary: 'Makes this replica the primary of its shard.',
  run({ layout, self }, { core, reply }, args) {
    if (args.length > 3) throw badSubcommand(args);
    if (args.length === 3 && !args[2].is('force') && !args[2].is('takeover')) throw SYNTAX_ERROR;
    if (self.isPrimary) throw failure('You should send CLUSTER FAILOVER to a replica');
    if (args.length === 2 && !self.shard.primary.isUp)
      throw failure('Master is down or failed, please use CLUSTER FAILOVER FORCE');
    betweenCommands([self.shard], () => self.isUp && !self.isPrimary && failOver(layout, self)).catch(
      (error: Error) => core.log('warning', `The failover failed: ${error.message}`),
    );
    reply.ok();
  },
};

function refused(name: string, arity: number, more: Partial<Subcommand> = {}): Subcommand {
  return {
    name,
    since: '3.0.0',
    arity,
    flags: ADMIN,
    reply: 'any',
    summary: 'Refused: only `startCluster` lays out a cluster.',
    ...more,
    run() {
      throw failure(
        `CLUSTER ${name.toUpperCase()} is not supported: Russet has no cluster bus. startCluster() runs several nodes`,
      );
    },
  };
}

const REFUSED: Subcommand[] = [
  refused('flushslots', 2),
  refused('forget', 3),
  refused('meet', -4),
  refused('migration', -4, { since: '8.4.0' }),
  refused('replicate', 3),
  refused('reset', -2, { flags: 'admin noscript stale' }),
  refused('set-config-epoch', 3),
  {
    ...REPORT,
    name: 'slot-stats',
    since: '8.2.0',
    arity: -4,
    tips: `${VARIES} request_policy:all_shards`,
    reply: 'any',
    summary: 'Refused: Russet keeps no statistics by slot.',
    run() {
      throw failure('CLUSTER SLOT-STATS is not supported; COUNTKEYSINSLOT counts the keys of a slot');
    },
  },
  refused('syncslots', -3, { since: '8.4.0', tips: VARIES }),
];

function onlyInCluster(spec: Subcommand): CommandSpec {
  return { ...spec, run: (client, args) => spec.run(nodeOf(client), client, args) };
}

const cluster = {
  name: 'cluster',
  since: '3.0.0',
  arity: -2,
  reply: 'subcommand',
  summary: 'Shows the cluster that this server is a node of.',
  subcommands: [...REPORTS, ...ABOUT_KEYS, ...SLOT_COMMANDS, failover, ...REFUSED].map(onlyInCluster),
} satisfies CommandSpec;

const help = helpSubcommand(cluster);
const guardedHelp = onlyInCluster({ ...help, run: (_, client, args) => help.run?.(client, args) });

const asking: CommandSpec = {
  name: 'asking',
  since: '3.0.0',
  arity: 1,
  flags: 'fast',
  categories: 'connection',
  reply: 'ok',
  summary: 'Lets the next command or transaction use a slot that this node is importing.',
  run(client) {
    nodeOf(client).router.noteAsking(client);
    client.reply.ok();
  },
};

function choosingReads(name: string, readsFromReplica: boolean, summary: string): CommandSpec {
  return {
    name,
    since: '3.0.0',
    arity: 1,
    flags: 'loading stale fast',
    categories: 'connection',
    reply: 'ok',
    summary,
    run(client) {
      nodeOf(client);
      client.readsFromReplica = readsFromReplica;
      client.reply.ok();
    },
  };
}

export const CLUSTER_COMMANDS: CommandSpec[] = [
  { ...cluster, subcommands: [...cluster.subcommands, guardedHelp] },
  asking,
  choosingReads('readonly', true, "Lets this connection read from a cluster's replica."),
  choosingReads('readwrite', false, 'Undoes READONLY.'),
];
