// The layout is drawn in read/stream.ts.

import { type Heap, type Int64, Slice, wordAddressable } from '@russet/bytes/internals';
import {
  type ConsumerGroup,
  type ConsumerImage,
  deliveredAtIn,
  deliveriesIn,
  type GroupImage,
  type Pending,
  PendingWalk,
  RAW_ID_BYTES,
  type Stream,
  type StreamCounters,
  StreamCursor,
  StreamId,
  type StreamImage,
} from '@russet/containers/internals';
import { RdbType } from '../format';
import type { Slices } from './backlog';
import type { Output } from './output';

/** The runs of fields that lie between a stream's lists. */
class StreamFields {
  protected type = RdbType.Stream;

  constructor(
    protected readonly output: Output,
    protected readonly writeListpack: (listpack: Slice) => void,
  ) {}

  protected counters({ length, lastId, firstId, maxDeletedId, entriesAdded }: StreamCounters): void {
    this.output.length(length);
    this.id(lastId);
    if (this.type < RdbType.StreamWithCounters) return;
    this.id(firstId);
    this.id(maxDeletedId);
    this.output.length(entriesAdded);
  }

  protected groupHead(name: Slice, lastId: StreamId, entriesRead: Int64): void {
    this.output.string(name);
    this.id(lastId);
    if (this.type >= RdbType.StreamWithCounters) this.output.length(entriesRead);
  }

  protected pendingEntry(rawId: Slice, heap: Heap, entry: Pending): void {
    this.output.raw(rawId);
    this.output.integer(deliveredAtIn(heap, entry), 8);
    this.output.length(deliveriesIn(heap, entry));
  }

  protected consumerHead(name: Slice, seenAt: number, activeAt: number): void {
    this.output.string(name);
    this.output.integer(seenAt, 8);
    if (this.type >= RdbType.StreamWithActiveTimes) this.output.integer(activeAt, 8);
  }

  protected producerHead(name: Uint8Array, keyCount: number): void {
    this.output.string(new Slice(name));
    this.output.length(keyCount);
  }

  protected idempotencyKey(key: string, id: StreamId): void {
    this.output.string(Slice.fromLatin1(key));
    this.id(id);
  }

  private id(id: StreamId): void {
    this.output.length(id.ms);
    this.output.length(id.seq);
  }
}

/** Writes streams that hold still. An image would cost a small one ten times what its bytes do. */
export class StreamWriter extends StreamFields {
  private readonly nodes = new StreamCursor();
  private readonly walk = new PendingWalk();
  private readonly masterId = new Slice(wordAddressable(RAW_ID_BYTES));
  private readonly rawId = new Slice();

  write(stream: Stream, type: RdbType): void {
    const { output, nodes, masterId } = this;
    const { entries, groups } = stream;
    this.type = type;
    output.length(entries.nodes.size);
    for (nodes.open(entries.nodes, StreamId.MIN, StreamId.MAX); nodes.node !== 0; nodes.advanceNode()) {
      nodes.masterId.writeRaw(masterId.bytes);
      output.string(masterId);
      this.writeListpack(entries.listpackOf(nodes.node));
    }
    this.counters(stream);
    output.length(groups.length);
    for (const group of groups) this.group(group);
    if (type >= RdbType.StreamWithIdempotency) this.idempotency(stream);
  }

  private group({ label, lastId, entriesRead, pending, consumers }: ConsumerGroup): void {
    const { output, walk, rawId } = this;
    this.groupHead(Slice.fromLatin1(label), lastId, entriesRead);
    output.length(pending.size);
    pending.inIdOrder(undefined, StreamId.MIN, walk);
    for (let entry = walk.next(); entry !== 0; entry = walk.next())
      this.pendingEntry(pending.rawId(entry, rawId), pending.byId.heap, entry);
    output.length(consumers.size);
    for (const consumer of consumers.values()) {
      this.consumerHead(Slice.fromLatin1(consumer.label), consumer.seenAt, consumer.activeAt);
      output.length(consumer.pending.size);
      pending.inIdOrder(consumer, StreamId.MIN, walk);
      for (let entry = walk.next(); entry !== 0; entry = walk.next()) output.raw(pending.rawId(entry, rawId));
    }
    if (this.type < RdbType.StreamWithReleases) return;
    output.length(pending.releasedCount);
    for (let i = 0, entry = pending.oldest; i < pending.releasedCount; i++, entry = pending.newer(entry))
      output.raw(pending.rawId(entry, rawId));
  }

  private idempotency({ idempotency }: Stream): void {
    const { output } = this;
    output.length(idempotency.durationSeconds);
    output.length(idempotency.maxSize);
    output.length(idempotency.producers?.size ?? 0);
    for (const { name, keys } of idempotency.producers?.values() ?? []) {
      this.producerHead(name, keys.size);
      for (const [key, id] of keys) this.idempotencyKey(key, id);
    }
    output.length(idempotency.added);
    output.length(idempotency.duplicates);
  }
}

/** Writes the image of a stream, and pauses whenever `isDue` says so. */
export class StreamImageWriter extends StreamFields {
  constructor(
    output: Output,
    writeListpack: (listpack: Slice) => void,
    private readonly isDue: () => boolean,
  ) {
    super(output, writeListpack);
  }

  *write(stream: StreamImage, type: RdbType): Slices {
    const { nodes } = stream;
    this.type = type;
    yield* this.list(nodes, (node) => {
      this.output.string(nodes.key);
      this.writeListpack(stream.listpackOf(node));
    });
    this.counters(stream);
    yield* this.list(stream.groups, (group) => this.group(group));
    if (type >= RdbType.StreamWithIdempotency) yield* this.idempotency(stream);
  }

  /** A count and the items. An image gives 0 or undefined where it passes over a newcomer. */
  private *list<Item>(
    image: { readonly remaining: number; next(): Item | undefined } | undefined,
    // biome-ignore lint/suspicious/noConfusingVoidType: an item is written at once, or in slices of its own
    writeItem: (item: Item) => Slices | void,
  ): Slices {
    this.output.length(image?.remaining ?? 0);
    while (image !== undefined && image.remaining > 0) {
      const item = image.next();
      const rest = item ? writeItem(item) : undefined;
      if (rest !== undefined) yield* rest;
      if (this.isDue()) yield;
    }
  }

  private *group(group: GroupImage): Slices {
    const { pending } = group;
    this.groupHead(new Slice(group.name), group.lastId, group.entriesRead);
    yield* this.list(pending, (entry) => this.pendingEntry(pending.key, pending.heap, entry));
    yield* this.list(group.consumers, (consumer) => this.consumer(consumer));
    if (this.type >= RdbType.StreamWithReleases)
      yield* this.list(group.released, (id) => this.output.raw(id));
    group.finish();
  }

  private consumer({ name, seenAt, activeAt, pending }: ConsumerImage): Slices {
    this.consumerHead(new Slice(name), seenAt, activeAt);
    return this.list(pending, () => this.output.raw(pending.key));
  }

  private *idempotency({ idempotency, producers }: StreamImage): Slices {
    const { output } = this;
    output.length(idempotency.durationSeconds);
    output.length(idempotency.maxSize);
    yield* this.list(producers, ({ name, keys }) => this.producer(name, keys));
    output.length(idempotency.added);
    output.length(idempotency.duplicates);
  }

  private *producer(name: Uint8Array, keys: Map<string, StreamId>): Slices {
    this.producerHead(name, keys.size);
    for (const [key, id] of keys) {
      this.idempotencyKey(key, id);
      if (this.isDue()) yield;
    }
  }
}
