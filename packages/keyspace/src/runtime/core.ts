import type { Int64 } from '@russet/bytes';
import { Context } from '@russet/containers';
import { DEFAULT_REQUEST_LIMITS, type RequestLimits } from '@russet/resp';
import type { Catalog } from '../catalog/catalog';
import { Config } from '../config/config';
import { databaseCount } from '../config/engine-settings';
import { censored } from '../config/user-data';
import { AccessTracker } from '../data/access';
import { ActiveExpiry } from '../data/active-expiry';
import { Database } from '../data/database';
import { EntryPool } from '../data/entry-pool';
import { Reclaimer } from '../data/reclaimer';
import type { Snapshot } from '../data/snapshot';
import { randomHex } from '../random-hex';
import { Background } from '../time/background';
import { Clock } from '../time/clock';
import { realTimers } from '../time/timers';
import { Admission } from './admission';
import { Blocking } from './blocking';
import type { Client } from './client';
import { Demands } from './demands';
import { Feed } from './feed';
import { Hooks } from './hooks';
import { Stats } from './stats';

export type LogLevel = 'debug' | 'verbose' | 'notice' | 'warning';

export interface CoreOptions {
  /** Makes random commands and table order repeatable. */
  seed?: number;
  /** The time in Unix milliseconds. */
  now?: () => number;
  log?: (level: LogLevel, message: string) => void;
}

const NOT_READ = Number.NEGATIVE_INFINITY;

/** The state of one engine. Optional features keep theirs in parts, made on first `use`. */
export class Core {
  readonly context: Context;
  readonly clock: Clock;
  readonly log: (level: LogLevel, message: string) => void;
  readonly access: AccessTracker;
  readonly databases: Database[] = [];
  readonly clients = new Map<number, Client>();
  readonly hooks = new Hooks();
  readonly feed = new Feed();
  readonly demands = new Demands();
  readonly admission = new Admission();
  readonly entries = new EntryPool();
  readonly config = new Config(this);
  readonly background = new Background(this);
  readonly blocking = new Blocking(this);
  readonly expiry = new ActiveExpiry(this);
  readonly reclaimer = new Reclaimer(this);
  readonly requestLimits: RequestLimits = { ...DEFAULT_REQUEST_LIMITS };
  readonly startedAt: number;
  snapshot: Snapshot | undefined = undefined;
  lastClientId = 0;

  private counters: Stats;
  private changeCount = 0;
  private actor: Client | undefined = undefined;
  private openUnits = 0;
  private openLoads = 0;
  private silences = 0;
  private hasClosed = false;
  private id: string | undefined = undefined;
  private unitTime = NOT_READ;
  private heldTime = NOT_READ;
  private readonly parts = new Map<unknown, unknown>();
  private readonly tools = new Map<unknown, unknown>();

  constructor(
    readonly catalog: Catalog,
    { seed, now, log = () => {} }: CoreOptions = {},
  ) {
    this.log = harmless((level, message) => log(level, censored(this, message)));
    this.context = new Context({ seed });
    this.clock = new Clock(now, () => this.catchUpWithClock());
    this.startedAt = this.clock.now();
    this.access = new AccessTracker(this.context.random);
    this.access.setTime(this.startedAt);
    this.counters = new Stats(catalog.all.length);
    this.setDatabaseCount(databaseCount.default);
    this.hooks.memoryReleased.listen(() => this.tools.clear());
    for (const feature of catalog.features) feature.start?.(this);
  }

  /** This engine's instance of a class. */
  use<Part>(Part: new (core: Core) => Part): Part {
    let part = this.peek(Part);
    if (part === undefined) {
      part = new Part(this);
      this.parts.set(Part, part);
    }
    return part;
  }

  /** The instance, if anything has used it. */
  peek<Part>(Part: new (core: Core) => Part): Part | undefined {
    return this.parts.get(Part) as Part | undefined;
  }

  /**
   * This engine's instance of a cursor or buffer that is too costly to make for each command. It holds nothing
   * between commands, and is dropped when memory is given back, with any page that it still points at.
   */
  reuse<Tool>(Tool: new () => Tool): Tool {
    let tool = this.tools.get(Tool) as Tool | undefined;
    if (tool === undefined) {
      tool = new Tool();
      this.tools.set(Tool, tool);
    }
    return tool;
  }

  get stats(): Stats {
    return this.counters;
  }

  resetStats(): void {
    this.counters = new Stats(this.catalog.all.length);
    this.hooks.statsReset.emit();
  }

  /** Counts changes to the data. A command that raises it goes to the feed. */
  get changes(): number {
    return this.changeCount;
  }

  /** `Database.changed` implies it. */
  countChanges(count = 1): void {
    this.changeCount += count;
  }

  /** The client whose outermost command is running. */
  get caller(): Client | undefined {
    return this.actor;
  }

  /** For the dispatcher, and for a command that goes on after its handler has returned. */
  actFor(client: Client | undefined): void {
    this.actor = client;
    if (client !== undefined) this.access.isSuspended = !client.touchesKeys;
  }

  /** How many commands or background steps are open inside one another. */
  get depth(): number {
    return this.openUnits;
  }

  get isClosed(): boolean {
    return this.hasClosed;
  }

  get isReplica(): boolean {
    return this.demands.met.isReplica;
  }

  get isCluster(): boolean {
    return this.demands.met.isCluster;
  }

  get areWritesPaused(): boolean {
    return this.demands.met.areWritesPaused;
  }

  get requiresPassword(): boolean {
    return this.demands.met.requiresPassword;
  }

  /** The `EventClass` bits to emit. */
  get wantedEvents(): number {
    return this.silences === 0 ? this.demands.met.wantedEvents : 0;
  }

  get isLoading(): boolean {
    return this.openLoads > 0;
  }

  /** Makes changes of which no subscriber to keyspace events hears. */
  withoutEvents<Result>(change: () => Result): Result {
    this.silences++;
    try {
      return change();
    } finally {
      this.silences--;
    }
  }

  /** For data from a file or a primary: nothing expires, no event is sent, and nothing reaches the feed. */
  whileLoading<Result>(load: () => Result): Result {
    this.openLoads++;
    try {
      return this.feed.muted(() => this.withoutEvents(load));
    } finally {
      this.openLoads--;
    }
  }

  /** Tells this run from any other. */
  get runId(): string {
    this.id ??= randomHex(20);
    return this.id;
  }

  /** The time, which stands still during a command, a transaction or a script. */
  get now(): number {
    if (this.depth === 0) return this.clock.now();
    if (this.unitTime === NOT_READ) this.unitTime = this.clock.now();
    return this.unitTime;
  }

  /** Units that begin from here on take this reading of the clock, in place of one each. Undefined ends that. */
  holdTime(time: number | undefined): void {
    this.heldTime = time ?? NOT_READ;
  }

  /** Whether the commands come from a primary or an AOF, which say themselves when keys expire. */
  get isReplaying(): boolean {
    return this.isLoading || this.caller?.isReplaying === true;
  }

  /** Whether something with this deadline should now be treated as gone. */
  hasPassed(deadline: Int64): boolean {
    return this.now > deadline && !this.isReplaying;
  }

  /** Whether something that is gone may also be deleted. */
  get mayExpire(): boolean {
    return !this.isReplica && !this.areWritesPaused && !this.isLoading;
  }

  /** Whether a command that sets this deadline should delete at once instead. */
  isAlreadyDue(deadline: Int64): boolean {
    return deadline <= this.now && !this.isReplica && !this.isReplaying;
  }

  /** Opens a unit: changes that reach the feed as one transaction. Units nest. */
  beginUnit(): void {
    if (this.openUnits++ === 0) this.unitTime = this.heldTime;
  }

  endUnit(isAtomic = true): void {
    if (--this.openUnits > 0) return;
    this.entries.unwind(0);
    this.feed.endUnit(isAtomic);
    this.hooks.unitEnded.emit();
  }

  /** Runs a change that no command asked for, then serves the clients that it unblocked. */
  atomically<Result>(change: () => Result): Result {
    this.beginUnit();
    try {
      return change();
    } finally {
      this.endUnit();
      this.blocking.serveReady();
    }
  }

  setDatabaseCount(count: number): void {
    const { databases } = this;
    while (databases.length < count) databases.push(new Database(this, databases.length));
    databases.length = count;
  }

  close(): void {
    if (this.isClosed) return;
    this.hasClosed = true;
    for (const client of this.clients.values()) client.close();
    this.hooks.closed.emit();
    this.background.close();
    this.clock.cancelAlarms();
  }

  /** Checks the invariants of every structure. */
  check(): void {
    this.context.heap.check();
    for (const { table } of this.databases) table.check();
  }

  private catchUpWithClock(): void {
    this.holdTime(undefined);
    this.access.setTime(this.clock.now());
    if (this.depth > 0) return;
    this.expiry.runToEnd();
    this.hooks.clockMoved.emit();
  }
}

/** An error in the user's callback must not leave a command half done, so it is thrown once that is over. */
function harmless(log: Core['log']): Core['log'] {
  return (level, message) => {
    try {
      log(level, message);
    } catch (error) {
      realTimers.microtask(() => {
        throw error;
      });
    }
  };
}
