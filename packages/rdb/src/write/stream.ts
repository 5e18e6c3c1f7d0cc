// The layout is drawn in read/stream.ts.

import { Slice } from '@russet/bytes';
import {
  type ConsumerImage,
  deliveredAtIn,
  deliveriesIn,
  type GroupImage,
  type StreamId,
  type StreamImage,
} from '@russet/containers/internals';
import { RdbType } from '../format';
import type { Slices } from './backlog';
import type { Output } from './output';

/** Writes a stream, and pauses whenever `isDue` says so. */
export class StreamWriter {
  constructor(
    private readonly output: Output,
    private readonly type: RdbType,
    private readonly isDue: () => boolean,
  ) {}

  *write(stream: StreamImage, writeListpack: (listpack: Slice) => void): Slices {
    const { output, type } = this;
    const { nodes } = stream;
    yield* this.list(nodes, (node) => {
      output.string(nodes.key);
      writeListpack(stream.listpackOf(node));
    });
    output.length(stream.length);
    this.id(stream.lastId);
    if (type >= RdbType.StreamWithCounters) {
      this.id(stream.firstId);
      this.id(stream.maxDeletedId);
      output.length(stream.entriesAdded);
    }
    yield* this.list(stream.groups, (group) => this.group(group));
    if (type >= RdbType.StreamWithIdempotency) yield* this.idempotency(stream);
  }

  private id(id: StreamId): void {
    this.output.length(id.ms);
    this.output.length(id.seq);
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
    const { output, type } = this;
    const { pending } = group;
    output.string(new Slice(group.name));
    this.id(group.lastId);
    if (type >= RdbType.StreamWithCounters) output.length(group.entriesRead);
    yield* this.list(pending, (entry) => {
      output.raw(pending.key);
      output.integer(deliveredAtIn(pending.heap, entry), 8);
      output.length(deliveriesIn(pending.heap, entry));
    });
    yield* this.list(group.consumers, (consumer) => this.consumer(consumer));
    if (type >= RdbType.StreamWithReleases) yield* this.list(group.released, (id) => output.raw(id));
    group.finish();
  }

  private consumer({ name, seenAt, activeAt, pending }: ConsumerImage): Slices {
    const { output } = this;
    output.string(new Slice(name));
    output.integer(seenAt, 8);
    if (this.type >= RdbType.StreamWithActiveTimes) output.integer(activeAt, 8);
    return this.list(pending, () => output.raw(pending.key));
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
    const { output } = this;
    output.string(new Slice(name));
    output.length(keys.size);
    for (const [key, id] of keys) {
      output.string(Slice.fromLatin1(key));
      this.id(id);
      if (this.isDue()) yield;
    }
  }
}
