import type { Slice } from '@russet/bytes';
import { ReplyWriter } from '@russet/resp';
import type { Command } from '../catalog/command';
import { Offer } from '../catalog/offer';
import type { Database } from '../data/database';
import type { Waiter } from './blocking';
import type { Core } from './core';
import type { FeedArgument } from './feed';
import type { Transaction } from './transaction';

/**
 * `normal`: a socket or an embedded caller. `replica`: a replica fed by this engine. `primary`: the link to
 * this engine's primary. `aof`: a file being replayed. `script`: the caller of `redis.call`.
 */
export type ClientKind = 'normal' | 'replica' | 'primary' | 'aof' | 'script';

/** What carries a client's bytes. The engine does no I/O itself. */
export interface Transport {
  /** `ip:port`, or `path:0`. */
  readonly address: string;
  readonly localAddress: string;
  /** Whether the peer is on this machine. */
  readonly isLocal: boolean;
  /** Input that has arrived and not run yet. */
  readonly pendingInput: number;
  /** Output that has left the reply buffer and not reached the peer yet. */
  readonly pendingOutput: number;
  /** There is output, or input can run again. Called in the middle of commands, so it must only take note. */
  wake(): void;
  /** Called once the engine has forgotten the client. */
  close(): void;
}

export const NO_TRANSPORT: Transport = {
  address: '',
  localAddress: '',
  isLocal: true,
  pendingInput: 0,
  pendingOutput: 0,
  wake() {},
  close() {},
};

export class Client {
  readonly id: number;
  readonly createdAt: number;
  readonly reply = new ReplyWriter();
  /** Set where `redis-version` or `rename-command` hides part of the catalog. */
  readonly offer: Offer | undefined;
  db: Database;
  lastActiveAt: number;
  name = '';
  libraryName = '';
  libraryVersion = '';
  username = 'default';
  isAuthenticated: boolean;
  /** Code in this process, which no password or ACL rule binds. */
  isTrusted = false;

  /** The command that is running, or ran last. */
  command: Command | undefined = undefined;
  /** How long it took, once it has ended. */
  commandMicroseconds = 0;
  /** When, by `stopwatch()`. */
  commandEndedAt = 0;
  /** Its handler has returned, but the command goes on: whoever ends it clears this and calls `recordCall`. */
  isUnfinished = false;
  commandCount = 0;
  /** The requests that were answered with an error in place of running. */
  refusalCount = 0;
  /** How many of its commands are running inside one another. */
  depth = 0;
  transaction: Transaction | undefined = undefined;
  waiter: Waiter | undefined = undefined;
  /** False inside EXEC and scripts, and for a synchronous caller: blocking commands then answer at once. */
  canBlock: boolean;
  /** While set, no more of its input runs. */
  isSuspended = false;
  /** A command to try again before any other input. */
  postponed: Slice[] | undefined = undefined;
  /** For a script's client, the client that ran the script. */
  scriptCaller: Client | undefined = undefined;

  /** Channels, patterns and shard channels together. */
  subscriptionCount = 0;
  isMonitor = false;
  /** After READONLY: a cluster's replica serves its reads. */
  readsFromReplica = false;
  replyMode: 'on' | 'off' | 'skip-next' | 'skip' = 'on';
  touchesKeys = true;
  isEvictable = true;
  closesAfterReply = false;
  isClosed = false;

  private heldPushes: ReplyWriter | undefined = undefined;

  constructor(
    readonly core: Core,
    public kind: ClientKind = 'normal',
    readonly transport: Transport = NO_TRANSPORT,
  ) {
    const isListed = kind !== 'script' && kind !== 'aof';
    this.id = isListed ? ++core.lastClientId : 0;
    this.offer = Offer.ifNarrowed(core);
    this.db = core.databases[0];
    this.createdAt = core.clock.now();
    this.lastActiveAt = this.createdAt;
    this.isAuthenticated = kind !== 'normal' || !core.requiresPassword;
    this.canBlock = kind === 'normal';
    if (isListed) core.clients.set(this.id, this);
  }

  /** Whether its commands have been accepted elsewhere already, so that no check may refuse them. */
  get isReplaying(): boolean {
    return this.kind === 'primary' || this.kind === 'aof';
  }

  /** The command that `args` call, among those that it is offered. */
  resolve(args: Slice[]): Command | undefined {
    return this.offer === undefined ? this.core.catalog.resolve(args) : this.offer.resolve(this, args);
  }

  fitsArity(command: Command, count: number): boolean {
    return this.offer === undefined
      ? command.acceptsCount(count)
      : this.offer.acceptsCount(this, command, count);
  }

  /** Call before each batch of commands: it also moves the clock that keys' idle times go by. */
  markActive(): void {
    this.lastActiveAt = this.core.clock.now();
    this.core.access.setTime(this.lastActiveAt);
    this.core.reclaimer.expectChanges();
  }

  /** Leaves MULTI, and forgets the watched keys. */
  endTransaction(): void {
    this.transaction = undefined;
    this.core.hooks.transactionEnded.emit(this);
  }

  /** Sends this to the feed in place of the running command. Call it again to send more. */
  propagate(...args: FeedArgument[]): void {
    this.propagateAll(args);
  }

  /** As `propagate`, for a list that may be too long to spread. */
  propagateAll(args: readonly FeedArgument[]): void {
    this.core.feed.isRewritten = true;
    this.core.feed.append(this.db.index, args);
  }

  propagateNothing(): void {
    this.core.feed.isRewritten = true;
  }

  /** An error as one element of a larger reply, or outside a command. A command that fails throws instead. */
  replyError(message: string): void {
    this.core.stats.countError(message);
    this.reply.error(message);
  }

  /** Where to write a message that was not asked for. It never lands inside a reply that is being written. */
  pushWriter(): ReplyWriter {
    this.transport.wake();
    if (this.depth === 0) return this.reply;
    this.heldPushes ??= new ReplyWriter();
    this.heldPushes.protocol = this.reply.protocol;
    return this.heldPushes;
  }

  get hasPushes(): boolean {
    return this.heldPushes !== undefined;
  }

  /** For the dispatcher, once a reply is whole. */
  releasePushes(): void {
    if (this.heldPushes === undefined) return;
    this.reply.raw(this.heldPushes.view());
    this.heldPushes = undefined;
  }

  /** Holds back further input, for a command that will write its reply later. */
  suspend(): void {
    this.isSuspended = true;
  }

  resume(): void {
    this.isSuspended = false;
    this.transport.wake();
  }

  /** Drops the client and whatever it has not been sent. In its own command, only after the reply. */
  close(): void {
    this.closesAfterReply = true;
    if (this.isClosed || this.depth > 0) return;
    this.isClosed = true;
    const { core } = this;
    core.blocking.cancel(this);
    core.clients.delete(this.id);
    core.hooks.clientReset.emit(this);
    core.hooks.clientClosed.emit(this);
    this.transport.close();
  }
}
