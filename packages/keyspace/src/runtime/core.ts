import type { Int64 } from '@russet/bytes';
import { Context } from '@russet/containers';
import { DEFAULT_REQUEST_LIMITS, type RequestLimits } from '@russet/resp';
import type { Catalog } from '../catalog/catalog';
import { Config } from '../config/config';
import { databaseCount } from '../config/engine-settings';
import { AccessTracker } from '../data/access';
import { ActiveExpiry } from '../data/active-expiry';
import { Database } from '../data/database';
import { EntryPool } from '../data/entry-pool';
import { Reclaimer } from '../data/reclaimer';
import type { Snapshot } from '../data/snapshot';
import { randomHex } from '../random-hex';
import { Background } from '../time/background';
import { Clock } from '../time/clock';
import { Admission } from './admission';
import { Blocking } from './blocking';
import type { Client } from './client';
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

const NOT_READ = -1;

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
  readonly admission = new Admission();
  readonly entries = new EntryPool();
  readonly config = new Config(this);
  readonly background = new Background(this);
  readonly blocking = new Blocking(this);
  readonly expiry = new ActiveExpiry(this);
  readonly reclaimer = new Reclaimer(this);
  readonly requestLimits: RequestLimits = { ...DEFAULT_REQUEST_LIMITS };
  readonly startedAt: number;
  stats: Stats;
  snapshot: Snapshot | undefined = undefined;

  /** Counts changes to the data. A command that raises it goes to the feed. */
  changes = 0;
  /** The `EventClass` bits that somebody may be subscribed to. */
  wantedEvents = 0;
  /** The client whose outermost command is running. */
  caller: Client | undefined = undefined;
  /** How many commands or background steps are open inside one another. */
  depth = 0;
  lastClientId = 0;
  /** A replica hides expired keys, and waits for its primary to delete them. */
  isReplica = false;
  /** CLIENT PAUSE: no key is expired or evicted. */
  areWritesPaused = false;
  /** While data is being loaded nothing expires. */
  isLoading = false;
  /** Whether the latest eviction left more than maxmemory in use. */
  isOverMemory = false;
  /** Whether a new client must authenticate. */
  requiresPassword = false;
  slowMicroseconds = Number.POSITIVE_INFINITY;
  keepsHistograms = true;
  isClosed = false;

  private id: string | undefined = undefined;
  private unitTime = NOT_READ;
  private readonly parts = new Map<unknown, unknown>();

  constructor(
    readonly catalog: Catalog,
    { seed, now, log = () => {} }: CoreOptions = {},
  ) {
    this.log = log;
    this.context = new Context({ seed });
    this.clock = new Clock(now, () => this.catchUpWithClock());
    this.startedAt = this.clock.now();
    this.access = new AccessTracker(this.context.random);
    this.access.setTime(this.startedAt);
    this.stats = new Stats(catalog.all.length);
    this.setDatabaseCount(databaseCount.default);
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
    if (this.depth++ === 0) this.unitTime = NOT_READ;
  }

  endUnit(isAtomic = true): void {
    if (--this.depth > 0) return;
    this.entries.used = 0;
    this.feed.endUnit(isAtomic);
    this.hooks.unitEnded.emit();
  }

  /** Ends the outermost unit and opens another at the same instant. */
  nextUnit(): void {
    this.endUnit();
    this.depth++;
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
    this.isClosed = true;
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
    this.access.setTime(this.clock.now());
    if (this.depth > 0) return;
    this.expiry.runToEnd();
    this.hooks.clockMoved.emit();
  }
}
