import { Slice } from '@russet/bytes';
import type { GroupState, IdempotencyState, StreamId, StreamState } from '@russet/containers/internals';
import { RdbType } from '../format';
import type { Output } from './output';

function writeId(output: Output, id: StreamId): void {
  output.length(id.ms);
  output.length(id.seq);
}

function writeList<Item>(output: Output, items: Item[], writeItem: (item: Item) => void): void {
  output.length(items.length);
  for (const item of items) writeItem(item);
}

function writeGroup(output: Output, group: GroupState, type: RdbType): void {
  const writeRawId = (id: StreamId) => output.raw(new Slice(id.writeRaw()));
  output.string(new Slice(group.name));
  writeId(output, group.lastId);
  if (type >= RdbType.StreamWithCounters) output.length(group.entriesRead);
  writeList(output, group.pending, ({ id, deliveredAt, deliveries }) => {
    writeRawId(id);
    output.integer(deliveredAt, 8);
    output.length(deliveries);
  });
  writeList(output, group.consumers, ({ name, seenAt, activeAt, pending }) => {
    output.string(new Slice(name));
    output.integer(seenAt, 8);
    if (type >= RdbType.StreamWithActiveTimes) output.integer(activeAt, 8);
    writeList(output, pending, writeRawId);
  });
  if (type >= RdbType.StreamWithReleases) writeList(output, group.released, writeRawId);
}

function writeIdempotency(output: Output, idempotency: IdempotencyState): void {
  output.length(idempotency.durationSeconds);
  output.length(idempotency.maxSize);
  writeList(output, idempotency.producers, ({ name, keys }) => {
    output.string(new Slice(name));
    writeList(output, keys, ({ key, id }) => {
      output.string(new Slice(key));
      writeId(output, id);
    });
  });
  output.length(idempotency.added);
  output.length(idempotency.duplicates);
}

/** All that follows a stream's nodes. The layout is drawn in read/stream.ts. */
export function writeStreamState(output: Output, state: StreamState, type: RdbType): void {
  output.length(state.length);
  writeId(output, state.lastId);
  if (type >= RdbType.StreamWithCounters) {
    writeId(output, state.firstId);
    writeId(output, state.maxDeletedId);
    output.length(state.entriesAdded);
  }
  writeList(output, state.groups, (group) => writeGroup(output, group, type));
  if (type >= RdbType.StreamWithIdempotency) writeIdempotency(output, state.idempotency);
}
