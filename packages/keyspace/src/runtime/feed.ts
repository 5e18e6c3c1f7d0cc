import { copyBytes, type Int64, Slice } from '@russet/bytes/internals';
import { ReplyWriter } from '@russet/resp';

/** An argument for the feed. A string has one byte per character. */
export type FeedArgument = Slice | string | Int64;

export enum FeedTarget {
  Aof = 1,
  Replicas = 2,
  All = 3,
}

/** For commands that belong to no database, such as PUBLISH and FUNCTION. */
export const ANY_DATABASE = -1;

const MULTI = Slice.fromLatin1('*1\r\n$5\r\nMULTI\r\n').bytes;
const EXEC = Slice.fromLatin1('*1\r\n$4\r\nEXEC\r\n').bytes;

/** One reader of the feed. */
export class FeedSubscription {
  private readonly out = new ReplyWriter();
  private readonly unit = new Slice();
  private count = 0;
  private selected = ANY_DATABASE;

  constructor(
    readonly target: FeedTarget,
    /** Gets the RESP of one command or one whole transaction, valid only during the call. */
    private readonly onUnit: (bytes: Slice) => void,
    private readonly onOverflow: () => void,
  ) {}

  /** Makes the next command start with SELECT, as a new file or a new replica needs. */
  reselect(): void {
    this.selected = ANY_DATABASE;
  }

  append(databaseIndex: number, args: readonly FeedArgument[]): void {
    // Room is left for MULTI, in case a second command follows.
    if (this.count++ === 0) this.out.length = MULTI.length;
    if (databaseIndex !== ANY_DATABASE && databaseIndex !== this.selected) {
      this.selected = databaseIndex;
      this.encode(['SELECT', databaseIndex]);
    }
    this.encode(args);
  }

  endUnit(isAtomic: boolean): void {
    if (this.count === 0) return;
    const { out } = this;
    const isTransaction = isAtomic && this.count > 1;
    if (isTransaction) {
      out.raw(EXEC);
      copyBytes(MULTI, 0, MULTI.length, out.bytes, 0);
    }
    this.count = 0;
    if (out.overflowed) {
      out.overflowed = false;
      this.reselect();
      this.onOverflow();
    } else {
      this.onUnit(this.unit.point(out.bytes, isTransaction ? 0 : MULTI.length, out.length));
    }
    out.clear();
  }

  private encode(args: readonly FeedArgument[]): void {
    const { out } = this;
    out.array(args.length);
    for (let i = 0; i < args.length; i++) {
      const argument = args[i];
      if (typeof argument === 'object') out.bulk(argument);
      else if (typeof argument === 'string') out.text(argument);
      else out.bulkInteger(argument);
    }
  }
}

/** The changes made to an engine, as commands that make the same changes whenever and wherever they are replayed. */
export class Feed {
  /** Scripts narrow this with `redis.set_repl`. */
  targets: number = FeedTarget.All;
  /** Whether the running command has said what stands for it. */
  isRewritten = false;
  /** Set while commands are renamed, to put their real names back. */
  respell: ((args: readonly FeedArgument[]) => readonly FeedArgument[]) | undefined = undefined;
  private isMuted = false;
  private subscriptions: readonly FeedSubscription[] = [];

  /** Check this before building arguments that cost something. */
  get isActive(): boolean {
    return this.subscriptions.length > 0;
  }

  /** No reader hears of what `work` does. */
  muted<Result>(work: () => Result): Result {
    const { isMuted } = this;
    this.isMuted = true;
    try {
      return work();
    } finally {
      this.isMuted = isMuted;
    }
  }

  /** `onOverflow` is called in place of `onUnit` for a unit of over 2 GB: the reader must then start afresh. */
  subscribe(target: FeedTarget, onUnit: (bytes: Slice) => void, onOverflow: () => void): FeedSubscription {
    const subscription = new FeedSubscription(target, onUnit, onOverflow);
    this.subscriptions = [...this.subscriptions, subscription];
    return subscription;
  }

  unsubscribe(subscription: FeedSubscription): void {
    this.subscriptions = this.subscriptions.filter((other) => other !== subscription);
  }

  append(databaseIndex: number, args: readonly FeedArgument[], targets = FeedTarget.All): void {
    if (this.isMuted) return;
    const { subscriptions } = this;
    for (let i = 0; i < subscriptions.length; i++) {
      if (subscriptions[i].target & this.targets & targets)
        subscriptions[i].append(databaseIndex, this.respell?.(args) ?? args);
    }
  }

  /** For what the engine deletes of its own accord. Readers never expire anything, so no script may hold it back. */
  appendForAll(databaseIndex: number, args: readonly FeedArgument[]): void {
    if (this.isMuted) return;
    for (const subscription of this.subscriptions) subscription.append(databaseIndex, args);
  }

  endUnit(isAtomic: boolean): void {
    const { subscriptions } = this;
    for (let i = 0; i < subscriptions.length; i++) subscriptions[i].endUnit(isAtomic);
  }
}
