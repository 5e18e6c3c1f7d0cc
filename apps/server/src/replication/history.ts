import type { Slice } from '@russet/bytes';
import { type Client, type Core, type FeedSubscription, FeedTarget, randomHex } from '@russet/keyspace/host';
import { Backlog } from './backlog';

const ID_BYTES = 20;

export interface HistoryReaders {
  /** There are more bytes. Called in the middle of commands, so it must only take note. */
  wake(): void;
  /** The history has a new id, which readers learn by connecting again. */
  disconnect(): void;
}

/**
 * The stream of writes that led to the present data. An id and an offset name one state of the data, on
 * whichever server holds it. Without a backlog, writes are not counted.
 */
export class History {
  id = randomHex(ID_BYTES);
  /** The id before the latest promotion, and the last offset that it shares with `id`. */
  former: { id: string; offset: number } | undefined = undefined;
  offset = 0;
  backlog: Backlog | undefined = undefined;
  /** On a replica, the database that its primary's stream has selected at `offset`. */
  streamDatabase = 0;
  private subscription: FeedSubscription | undefined = undefined;
  private writeOffsets = new WeakMap<Client, number>();

  constructor(
    private readonly core: Core,
    private readonly readers: HistoryReaders,
  ) {}

  /** Takes this engine's own writes into the stream, as a primary does. */
  record(): void {
    // A saved snapshot may carry the present id, and the writes since then have not been counted.
    if (this.backlog === undefined) this.id = randomHex(ID_BYTES);
    this.backlog ??= new Backlog(this.offset);
    this.subscription ??= this.core.feed.subscribe(FeedTarget.Replicas, this.onUnit, () => this.forget());
  }

  stopRecording(): void {
    if (this.subscription !== undefined) this.core.feed.unsubscribe(this.subscription);
    this.subscription = undefined;
  }

  append(bytes: Slice): void {
    this.backlog?.append(bytes);
    this.offset += bytes.length;
    this.readers.wake();
  }

  /** Readies the stream for a reader that starts here, and returns the database that it must start in. */
  admitReader(): number {
    this.subscription?.reselect();
    return this.streamDatabase;
  }

  /** Whether the stream can be resumed for a replica that is in this state. */
  canResume(id: string, offset: number): boolean {
    const isOurs = id === this.id || (id === this.former?.id && offset <= this.former.offset);
    return isOurs && this.backlog?.reaches(offset) === true;
  }

  /** Where the client's latest write ends. */
  offsetOf(client: Client): number {
    return this.writeOffsets.get(client) ?? 0;
  }

  /** Goes on under another id, after a promotion here or further up. */
  branch(id = randomHex(ID_BYTES)): void {
    this.former = { id: this.id, offset: this.offset };
    this.id = id;
    this.readers.disconnect();
  }

  /** Starts from a primary's snapshot. */
  adopt(id: string, offset: number, streamDatabase: number): void {
    this.forget();
    this.id = id;
    this.offset = offset;
    this.streamDatabase = streamDatabase;
    this.backlog = new Backlog(offset);
  }

  /** After this only a full sync, in either direction, is possible. */
  forget(): void {
    this.stopRecording();
    this.branch();
    this.former = undefined;
    this.backlog = undefined;
    this.writeOffsets = new WeakMap();
  }

  private readonly onUnit = (bytes: Slice): void => {
    this.append(bytes);
    const { caller } = this.core;
    if (caller !== undefined) this.writeOffsets.set(caller, this.offset);
  };
}
