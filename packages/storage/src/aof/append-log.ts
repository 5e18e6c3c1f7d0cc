import { Slice } from '@russet/bytes';
import { type Client, type Core, type FeedSubscription, FeedTarget, Flag } from '@russet/keyspace/host';
import { appendFsync, type FsyncPolicy, skipsFsyncWhileSaving, writesTimestamps } from '../config/settings';
import { DiskFaults, retractReplies } from '../saving/refusals';
import { SaveQueue } from '../saving/save-queue';
import { Scheduler } from '../saving/timers';
import type { Increment } from './increment';

/** What makes the files whole again. */
export interface Rewrites {
  request(): void;
  cancel(): void;
}

/** A replica cannot refuse its primary's writes. Past this it stops holding them for a failed disk, and rewrites instead. */
const MAX_UNWRITTEN_BYTES = 64 * 1024 * 1024;

/** Carries the engine's changes to the AOF. A host that sends replies first calls `write` if `hasUnwritten`. */
export class AppendLog {
  /** Whether the listed files and `file` add up to the data. If not, only a rewrite can make them. */
  isWhole = false;
  file: Increment | undefined = undefined;
  /** Why writes are being refused. */
  fault: Error | undefined = undefined;
  /** Counts the commands and transactions that have changed something. */
  position = 0;
  /** How many of them a power cut would not lose. */
  syncedPosition = 0;
  onSynced: () => void = () => {};
  /** Sees to it that `write` is called soon. A host may put its own turn of sending replies here. */
  writeSoon: () => void = () => this.scheduleWrite();

  private rewrites: Rewrites | undefined = undefined;
  private isWriteScheduled = false;
  private subscription: FeedSubscription | undefined = undefined;
  /** The clients whose replies acknowledge something unwritten. */
  private readonly writers: Client[] = [];
  private wantedPosition = 0;
  private lastSync: Promise<unknown> | undefined = undefined;
  private stampedSecond = 0;
  private isStamping = false;

  constructor(private readonly core: Core) {}

  get isOn(): boolean {
    return this.subscription !== undefined;
  }

  /** After a fault, reads and refusals must still be answered. */
  get hasUnwritten(): boolean {
    return this.writers.length > 0 || (this.fault === undefined && (this.file?.unwritten ?? 0) > 0);
  }

  /** Nothing is kept until a rewrite or a load provides a file. */
  turnOn(rewrites: Rewrites): void {
    const overflow = () => this.startAfresh(new Error('a transaction is larger than 2 GB'));
    this.subscription = this.core.feed.subscribe(FeedTarget.Aof, (unit) => this.add(unit), overflow);
    this.rewrites = rewrites;
    this.position++;
  }

  turnOff(): void {
    if (this.subscription === undefined) return;
    if (this.isWhole) this.syncNow();
    this.core.feed.unsubscribe(this.subscription);
    this.subscription = undefined;
    this.rewrites?.cancel();
    this.breakOff(undefined);
    this.setFault(undefined);
  }

  /** For when the data has been replaced behind the feed's back. The old files stay valid until new ones are whole. */
  rebase(): void {
    if (!this.isOn) return;
    this.write();
    this.startAfresh(undefined);
  }

  switchTo(file: Increment | undefined): void {
    this.file?.close();
    this.file = file;
    this.stampedSecond = 0;
    this.subscription?.reselect();
  }

  markWhole(): void {
    this.isWhole = true;
    this.setFault(undefined);
    this.syncSoon();
  }

  /** Adds nothing more to the present files. */
  breakOff(fault: Error | undefined): void {
    this.isWhole = false;
    this.position++;
    this.switchTo(undefined);
    if (fault !== undefined) this.setFault(fault);
    this.answerWriters();
  }

  /** Replies may always leave after this: those that it could not make true have become errors. */
  write(): void {
    if (this.writeFile() && this.policy === 'always') this.syncNow();
    this.answerWriters();
  }

  /** Says whether all is on the disk. */
  syncNow(): boolean {
    if (!this.writeFile()) return false;
    try {
      if (this.syncedPosition < this.position) this.file?.sync();
    } catch (error) {
      this.failToSync(error as Error);
      return false;
    }
    if (this.isWhole) this.markSynced(this.position);
    return true;
  }

  /** Has all that has been added so far forced to the disk, off the main thread. */
  syncSoon(): void {
    this.wantedPosition = this.position;
    const { file, position } = this;
    if (!this.isWhole || file === undefined || file.isSyncing || this.syncedPosition === position) return;
    if (!this.writeFile()) return;
    this.lastSync = file
      .syncInBackground()
      .then(
        () => this.markSynced(position),
        (error) => file === this.file && this.failToSync(error),
      )
      .then(() => this.syncedPosition < this.wantedPosition && this.syncSoon());
  }

  /** As `syncSoon`, and then says whether all that had been added is on the disk. */
  async sync(): Promise<boolean> {
    const { position } = this;
    while (this.isWhole && this.syncedPosition < position) {
      this.syncSoon();
      if (this.fault !== undefined) break;
      await this.lastSync;
    }
    return this.isOn && this.syncedPosition >= position;
  }

  /** Once a second. */
  tick(): void {
    this.write();
    this.file?.mark();
    if ((this.file?.unwritten ?? 0) > MAX_UNWRITTEN_BYTES) this.startAfresh(this.fault);
    if (this.policy !== 'no' || this.syncedPosition < this.wantedPosition) this.syncSoon();
  }

  private get policy(): FsyncPolicy {
    const { config } = this.core;
    const isExcused = config.get(skipsFsyncWhileSaving) && this.core.use(SaveQueue).current !== undefined;
    return isExcused ? 'no' : config.get(appendFsync);
  }

  private add(unit: Slice): void {
    const { file, writers } = this;
    const { caller } = this.core;
    this.position++;
    if (file?.unwritten === 0) {
      this.isStamping = this.core.config.get(writesTimestamps);
      this.writeSoon();
    }
    if (file !== undefined && this.isStamping) this.stamp(file);
    file?.add(unit);
    if (caller === undefined || caller === writers[writers.length - 1] || !isAcknowledged(caller)) return;
    writers.push(caller);
    // An embedded caller has its reply as soon as this returns.
    if (caller.isTrusted) this.write();
  }

  private stamp(file: Increment): void {
    const second = Math.floor(this.core.now / 1000);
    if (second > this.stampedSecond) file.add(Slice.fromLatin1(`#TS:${second}\r\n`));
    this.stampedSecond = second;
  }

  private writeFile(): boolean {
    if (this.file === undefined) return false;
    try {
      this.file.write();
    } catch (error) {
      this.setFault(error as Error);
      return false;
    }
    if (this.fault !== undefined && this.isWhole) this.setFault(undefined);
    return true;
  }

  private answerWriters(): void {
    const { fault, writers } = this;
    if (fault !== undefined) for (const client of new Set(writers)) retractReplies(client, fault);
    // Setting the length would call into the runtime, and drop the array's room.
    while (writers.length > 0) writers.pop();
  }

  private markSynced(position: number): void {
    if (position <= this.syncedPosition) return;
    this.syncedPosition = position;
    this.onSynced();
  }

  /** The kernel may drop the pages of a failed fsync, so that a second one would succeed and prove nothing. */
  private failToSync(error: Error): void {
    this.breakOff(error);
    this.rewrites?.cancel();
  }

  private startAfresh(fault: Error | undefined): void {
    const { caller } = this.core;
    if (fault !== undefined && caller !== undefined && isAcknowledged(caller)) this.writers.push(caller);
    this.breakOff(fault);
    this.rewrites?.cancel();
    this.rewrites?.request();
  }

  private scheduleWrite(): void {
    if (this.isWriteScheduled) return;
    this.isWriteScheduled = true;
    this.core.use(Scheduler).timers.soon(() => {
      this.isWriteScheduled = false;
      this.write();
    });
  }

  private setFault(fault: Error | undefined): void {
    const { core } = this;
    if (fault !== undefined && this.fault === undefined)
      core.log('warning', `Cannot write the AOF, so writes are refused: ${fault.message}`);
    if (fault === undefined && this.fault !== undefined && this.isOn)
      core.log('notice', 'The AOF can be written again');
    this.fault = fault;
    core.use(DiskFaults).setAppendFault(fault);
  }
}

/** A read changes something only by expiring a key, which a restart would do again. */
function isAcknowledged({ kind, command }: Client): boolean {
  return kind === 'normal' && command?.is(Flag.ReadOnly) !== true;
}
