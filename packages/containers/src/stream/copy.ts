import { Slice } from '@russet/bytes';
import { StreamBuilder } from './builder';
import type { ConsumerGroup } from './group';
import { StreamId } from './id';
import type { Stream } from './stream';

/** Fills an empty stream as loading would, with no object for a pending entry. */
export function copyStream(source: Stream, target: Stream): void {
  const builder = new StreamBuilder(target);
  const { durationSeconds, maxSize, producers, added, duplicates } = source.idempotency;
  source.entries.copyTo(target.entries);
  builder.setCounters(source);
  for (const group of source.groups) copyGroup(group, builder);
  builder.setIdempotencyLimits(durationSeconds, maxSize);
  for (const { name, keys } of producers?.values() ?? []) {
    builder.startProducer(new Slice(name));
    for (const [key, id] of keys) builder.addIdempotencyKey(Slice.fromLatin1(key), id);
  }
  builder.setIdempotencyCounts(added, duplicates);
  builder.finish();
}

function copyGroup(
  { name, lastId, entriesRead, pending, consumers }: ConsumerGroup,
  builder: StreamBuilder,
): void {
  const id = new StreamId();
  builder.startGroup(new Slice(name), lastId, entriesRead, pending.size);
  const walk = pending.inIdOrder();
  for (let entry = walk.next(); entry !== 0; entry = walk.next())
    builder.addPending(pending.readId(entry, id), pending.deliveredAt(entry), pending.deliveries(entry));
  for (const consumer of consumers.values()) {
    builder.startConsumer(new Slice(consumer.name), consumer.seenAt, consumer.activeAt);
    pending.inIdOrder(consumer, StreamId.MIN, walk);
    for (let entry = walk.next(); entry !== 0; entry = walk.next())
      builder.claim(pending.readId(entry, id), false);
  }
  for (let i = 0, entry = pending.oldest; i < pending.releasedCount; i++, entry = pending.newer(entry))
    builder.claim(pending.readId(entry, id), true);
  builder.endGroup();
}
