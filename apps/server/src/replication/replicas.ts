import { Slice } from '@russet/bytes';
import {
  type Attempt,
  type Cancel,
  type Client,
  type Core,
  Flag,
  failure,
  realTimers,
  Scope,
  Stage,
  stopwatch,
} from '@russet/keyspace/host';
import { encodeCommand } from '@russet/resp';
import { Storage } from '@russet/storage';
import type { Connection } from '../network/connection';
import { Shutdown } from '../persistence/shutdown';
import { History, type HistoryReaders } from './history';
import { Greeting, Replica } from './replica';
import { backlogSeconds, backlogSize, pingPeriod } from './settings';

/** Redis asks again at once for a snapshot that it could not load. Until failures pause this long, it gets one a second. */
const QUIET_MS = 5000;

/** The state that a replica asks to go on from. An id of `?` asks for a snapshot. */
export interface ResumePoint {
  id: string;
  offset: number;
}

/** The counters of INFO stats. */
export function emptyCounts() {
  return { sync_full: 0, sync_partial_ok: 0, sync_partial_err: 0, unexpected_error_replies: 0 };
}

/** The sending side: this server's history, and the replicas that read it. */
export class Replicas implements HistoryReaders {
  readonly history: History;
  readonly byClient = new Map<Client, Replica>();
  counts = emptyCounts();
  private readonly greetings = new WeakMap<Client, Greeting>();
  private wantsAcknowledgements = false;
  private secondsSincePing = 0;
  private secondsAlone = 0;
  /** How many full syncs have failed with no quiet spell between them, and when the last did. */
  private failedSyncs = 0;
  private syncFailedAt = 0;
  private cancelFlush: Cancel | undefined = undefined;
  private stopTicking: Cancel | undefined = undefined;

  constructor(private readonly core: Core) {
    this.history = new History(core, this);
    core.use(Shutdown).areReplicasBehind = () => this.areBehind();
    core.use(Storage).onReplaced = () => this.startAfresh();
    core.hooks.clientClosed.listen((client) => this.remove(client));
    core.hooks.statsReset.listen(() => {
      this.counts = emptyCounts();
    });
    core.hooks.closed.listen(() => {
      this.cancelFlush?.();
      this.stopTicking?.();
    });
  }

  greetingOf(client: Client): Greeting {
    const greeting = this.greetings.get(client) ?? new Greeting();
    this.greetings.set(client, greeting);
    return greeting;
  }

  /** Turns a client into a replica. SYNC has no `from`. */
  add(connection: Connection, from?: ResumePoint): void {
    const { core, history, counts } = this;
    const { client, address } = connection;
    const replica = new Replica(connection, history, this.greetingOf(client), from !== undefined);
    client.kind = 'replica';
    client.replyMode = 'off';
    this.byClient.set(client, replica);
    core.admission.set(Stage.ReplicaLink, keepReplicasOffKeys, Scope.Replicas);
    if (from !== undefined && history.canResume(from.id, from.offset)) {
      core.log('notice', `The replica at ${address} resumes, ${history.offset - from.offset} bytes behind`);
      counts.sync_partial_ok++;
      replica.resumeAt(from.offset);
    } else {
      core.log('notice', `The replica at ${address} needs a full sync`);
      if (from !== undefined && from.id !== '?') counts.sync_partial_err++;
      counts.sync_full++;
      if (!core.isReplica && !replica.greeting.wantsOnlySnapshot) history.record();
      replica.startFullSync(this.failedSyncs > 1 && stopwatch() - this.syncFailedAt < QUIET_MS);
    }
    this.startTicking();
  }

  /** Makes the history this server's own. The other replicas of its old primary can resume from it. */
  takeOver(): void {
    if (this.history.backlog === undefined) return;
    this.history.branch();
    this.history.record();
    this.startTicking();
  }

  /** Ends the links in both directions. Each comes back with a full sync. */
  startAfresh(): void {
    for (const client of this.core.clients.values()) if (client.kind === 'primary') client.close();
    this.history.forget();
  }

  /** How many online replicas pass the test. */
  count(test: (replica: Replica) => boolean): number {
    let count = 0;
    for (const replica of this.byClient.values()) if (replica.phase === 'online' && test(replica)) count++;
    return count;
  }

  /** One request serves all who ask in the same turn of the event loop. */
  requestAcknowledgements(): void {
    this.wantsAcknowledgements = true;
    this.wake();
  }

  wake(): void {
    if (!this.core.isClosed) this.cancelFlush ??= realTimers.soon(this.flush);
  }

  disconnect(): void {
    for (const client of this.byClient.keys()) client.close();
  }

  private readonly flush = (): void => {
    const { history } = this;
    if (this.wantsAcknowledgements) this.broadcast('REPLCONF', 'GETACK', '*');
    this.wantsAcknowledgements = false;
    this.cancelFlush = undefined;
    let oldestNeeded = history.offset - this.core.config.get(backlogSize);
    for (const replica of this.byClient.values()) {
      replica.send();
      oldestNeeded = Math.min(oldestNeeded, replica.sentOffset);
    }
    history.backlog?.trim(oldestNeeded);
  };

  /** A replica adds nothing to the stream that it passes on. */
  private broadcast(...command: string[]): void {
    if (!this.core.isReplica && this.byClient.size > 0)
      this.history.append(new Slice(encodeCommand(command)));
  }

  private areBehind(): boolean {
    const { offset } = this.history;
    return this.count((replica) => replica.countsOffsets && replica.acknowledgedOffset < offset) > 0;
  }

  private remove(client: Client): void {
    const replica = this.byClient.get(client);
    if (replica === undefined) return;
    this.byClient.delete(client);
    replica.release();
    if (replica.isUnproven) this.noteFailedSync();
    this.core.log('notice', `The replica at ${client.transport.address} has gone`);
    if (this.byClient.size === 0) this.core.admission.set(Stage.ReplicaLink, undefined);
    this.wake();
  }

  private noteFailedSync(): void {
    const now = stopwatch();
    this.failedSyncs = now - this.syncFailedAt < QUIET_MS ? this.failedSyncs + 1 : 1;
    this.syncFailedAt = now;
  }

  private startTicking(): void {
    this.secondsAlone = 0;
    this.stopTicking ??= realTimers.every(1000, () => this.tick());
  }

  private tick(): void {
    const { core, history } = this;
    for (const replica of this.byClient.values()) replica.tick();
    if (this.byClient.size > 0) {
      // During a pause the offset stands still, so that a hand-over can see replicas reach it.
      if (++this.secondsSincePing < core.config.get(pingPeriod) || core.areWritesPaused) return;
      this.secondsSincePing = 0;
      this.broadcast('PING');
    } else if (core.isReplica || history.backlog === undefined) {
      this.stopTicking?.();
      this.stopTicking = undefined;
    } else if (++this.secondsAlone >= (core.config.get(backlogSeconds) || Number.POSITIVE_INFINITY)) {
      history.forget();
    }
  }
}

function keepReplicasOffKeys({ flags }: Attempt): undefined {
  if (flags & (Flag.Write | Flag.ReadOnly | Flag.MayReplicate))
    throw failure("Replica can't interact with the keyspace");
}
