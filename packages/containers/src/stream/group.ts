import { type BytesLike, type Int64, requireWhole, Slice } from '@russet/bytes/internals';
import { Consumer } from './consumer';
import type { Footprint } from './footprint';
import { StreamId, type StreamIdLike } from './id';
import type { StreamEntry } from './node-reader';
import { PendingList } from './pending';
import { entriesReadAfter, lagOf, UNKNOWN_COUNT } from './progress';
import { RadixIndex } from './radix/radix-index';
import { Roster } from './roster';
import type { Stream } from './stream';

/** What the JavaScript objects of a group and of a consumer take in V8, apart from the name's bytes. */
const GROUP_OBJECT_BYTES = 470;
const CONSUMER_OBJECT_BYTES = 220;

/** Shares the entries of a stream among consumers, and remembers which have not been acknowledged. */
export class ConsumerGroup {
  /** The last ID delivered. */
  readonly lastId = new StreamId();
  /** How many entries were ever added up to `lastId`, or -1 if deletions have made that unknown. */
  entriesRead: Int64 = UNKNOWN_COUNT;
  readonly pending: PendingList;
  readonly consumers: Roster<Consumer>;
  private isDeleted = false;
  /** The indexes that the current pass of `compact` has yet to finish. */
  private uncompacted: Consumer[] | undefined = undefined;

  constructor(
    /** The name, with one character per byte: an array of its own would take ten times the room. */
    readonly label: string,
    readonly stream: Stream,
    private readonly footprint: Footprint,
  ) {
    this.consumers = new Roster(footprint);
    this.pending = new PendingList(footprint, this.consumers);
    footprint.account(GROUP_OBJECT_BYTES + label.length);
  }

  get name(): Uint8Array {
    return Slice.fromLatin1(this.label).bytes;
  }

  /** How many entries are yet to be delivered, if that can be known. */
  get lag(): Int64 | undefined {
    return lagOf(this.stream, this);
  }

  /** Delivers entries that the group has not seen, and leaves them pending. */
  read(consumerName: BytesLike, count = Infinity, now = Date.now()): StreamEntry[] {
    this.requireAlive();
    requireWhole(now, 'now');
    const consumer = this.consumers.get(consumerName) ?? this.createConsumer(consumerName, now);
    const from = this.lastId.clone();
    const entries = from.increment() ? this.stream.range(from, StreamId.MAX, { count }) : [];
    consumer.seenAt = now;
    for (const { id } of entries) {
      this.advanceTo(id);
      this.pending.assign(id, consumer, now, 1);
      consumer.activeAt = now;
    }
    return entries;
  }

  acknowledge(id: StreamIdLike): boolean {
    this.requireAlive();
    return this.pending.delete(StreamId.from(id));
  }

  /** Notes the delivery of the first live entry after `lastId`. */
  advanceTo(id: StreamId): void {
    this.entriesRead = entriesReadAfter(this.stream, this, id);
    this.lastId.copy(id);
  }

  /** The name must be new. */
  createConsumer(name: BytesLike, now: number): Consumer {
    const text = Slice.from(name);
    const consumer = new Consumer(
      text.latin1(),
      this.consumers.nextSlot,
      new RadixIndex(this.footprint),
      now,
    );
    this.consumers.add(text, consumer);
    this.footprint.account(CONSUMER_OBJECT_BYTES + text.length);
    return consumer;
  }

  /** Its pending entries go with it. */
  deleteConsumer(consumer: Consumer): void {
    const id = new StreamId();
    while (consumer.pending.size > 0) this.pending.delete(this.pending.readId(consumer.pending.last(), id));
    this.consumers.delete(Slice.fromLatin1(consumer.label));
    this.forget(consumer);
  }

  /** Says whether a whole pass has ended. */
  compact(budget: number): boolean {
    const { pending } = this;
    if (this.uncompacted === undefined) {
      if (!pending.compact(budget)) return false;
      this.consumers.compact();
      this.uncompacted = this.consumers.values();
    }
    for (let next = this.uncompacted.at(-1); next !== undefined; next = this.uncompacted.at(-1)) {
      const isPresent = this.consumers.inSlot(next.slot) === next;
      if (budget <= 0 || (isPresent && !next.pending.compact(budget))) return false;
      budget -= next.pending.size + 1;
      this.uncompacted.pop();
    }
    this.uncompacted = undefined;
    return true;
  }

  /** Frees about `budget` blocks and returns what is left of the budget. If that is above 0, the group is gone. */
  drain(budget: number): number {
    this.isDeleted = true;
    this.pending.image?.preserveAll();
    budget = this.pending.byId.drain(budget, (entry) => this.footprint.free(entry));
    for (let consumer = this.consumers.last(); consumer !== undefined; consumer = this.consumers.last()) {
      budget = consumer.pending.drain(budget);
      if (budget <= 0) return 0;
      this.consumers.deleteLast();
      this.forget(consumer);
      budget--;
    }
    if (budget <= 0) return 0;
    this.pending.byId.free();
    this.consumers.free();
    this.footprint.account(-GROUP_OBJECT_BYTES - this.label.length);
    return budget;
  }

  check(): void {
    this.consumers.check();
    this.pending.check();
  }

  /** The blocks of a deleted group may be another's by now. */
  private requireAlive(): void {
    if (this.isDeleted) throw new Error('This group has been deleted');
  }

  private forget(consumer: Consumer): void {
    consumer.pending.free();
    this.footprint.account(-CONSUMER_OBJECT_BYTES - consumer.label.length);
  }
}
