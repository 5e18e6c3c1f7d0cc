import type { Slice } from '@russet/bytes';
import {
  type Client,
  type CommandSpec,
  type Core,
  callableFromScripts,
  countArgument,
  failure,
  integerArgument,
  integerBetween,
  timeoutArgument,
} from '@russet/keyspace/host';
import { AppendLog } from '@russet/storage';
import { Replicas } from './replicas';

interface Goal {
  isMet(): boolean;
  /** Replies with how far things have got. */
  report(): void;
}

/** The clients in WAIT and WAITAOF. */
export class Waits {
  /** By the engine's record of each wait, which is no longer its client's once the wait has ended. */
  private readonly goals = new Map<NonNullable<Client['waiter']>, Goal>();

  constructor(private readonly core: Core) {}

  answer(client: Client, args: Slice[], deadline: number, goal: Goal): void {
    if (goal.isMet() || !client.canBlock) {
      goal.report();
      return;
    }
    this.review();
    this.core.blocking.block(client, args, { deadline, onTimeout: goal.report });
    if (client.waiter !== undefined) this.goals.set(client.waiter, goal);
    this.core.use(Replicas).requestAcknowledgements();
  }

  /** After a replica or the AOF has made progress. */
  review(): void {
    for (const [waiter, goal] of this.goals) {
      const { client } = waiter;
      if (client.waiter === waiter && goal.isMet()) this.core.blocking.release(client, goal.report);
      if (client.waiter !== waiter) this.goals.delete(waiter);
    }
  }
}

/** Counts the replicas that have the client's writes so far. */
function replicaCounter(client: Client, progress: 'acknowledgedOffset' | 'durableOffset'): () => number {
  const replicas = client.core.use(Replicas);
  const offset = replicas.history.offsetOf(client.scriptCaller ?? client);
  return () => replicas.count((replica) => replica[progress] >= offset);
}

const WAITING = {
  flags: 'blocking',
  categories: 'connection -keyspace',
  tips: 'request_policy:all_shards response_policy:agg_min',
};

export const wait: CommandSpec = {
  ...WAITING,
  name: 'wait',
  since: '3.0.0',
  arity: 3,
  syntax: 'numreplicas timeout',
  reply: 'int',
  additions: [callableFromScripts('7.2.0')],
  summary: "Waits until that many replicas have this connection's writes, and returns how many have.",
  run(client, args) {
    if (client.core.isReplica) {
      throw failure(
        'WAIT cannot be used with replica instances. Please also note that since Redis 4.0 if a replica is configured to be writable (which is not the default) writes to replicas are just local and are not propagated.',
      );
    }
    const wanted = integerArgument(args[1]);
    const deadline = timeoutArgument(client, args[2], 'milliseconds');
    const count = replicaCounter(client, 'acknowledgedOffset');
    client.core.use(Waits).answer(client, args, deadline, {
      isMet: () => count() >= wanted,
      report: () => client.reply.integer(count()),
    });
  },
};

export const waitAof: CommandSpec = {
  ...WAITING,
  name: 'waitaof',
  since: '7.2.0',
  arity: 4,
  syntax: 'numlocal numreplicas timeout',
  reply: '[int, int]',
  additions: [callableFromScripts('7.4.0')],
  summary: "Waits until this connection's writes are on disk in the AOF, here and on that many replicas.",
  run(client, args) {
    const { core, reply } = client;
    const wantedHere = integerBetween(args[1], 0, 1);
    const wanted = countArgument(args[2]);
    const deadline = timeoutArgument(client, args[3], 'milliseconds');
    const log = core.use(AppendLog);
    if (core.isReplica) {
      throw failure(
        'WAITAOF cannot be used with replica instances. Please also note that writes to replicas are just local and are not propagated.',
      );
    }
    if (wantedHere > 0 && !log.isOn)
      throw failure('WAITAOF cannot be used when numlocal is set but appendonly is disabled.');
    const { position } = log;
    const countHere = () => Number(log.isOn && log.syncedPosition >= position);
    const count = replicaCounter(client, 'durableOffset');
    const waits = core.use(Waits);
    log.onSynced = () => waits.review();
    waits.answer(client, args, deadline, {
      isMet: () => (countHere() >= wantedHere && count() >= wanted) || (wantedHere > 0 && !log.isOn),
      report() {
        reply.array(2);
        reply.integer(countHere());
        reply.integer(count());
      },
    });
    if (client.waiter !== undefined && wantedHere > 0) log.syncSoon();
  },
};
