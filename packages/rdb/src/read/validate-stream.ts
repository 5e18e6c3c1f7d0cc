import { Context, Stream, StreamId, validateStreamNode } from '@russet/containers/internals';
import { corrupt } from '../errors';
import { KEPT_BYTES } from './lists';
import type { StoredValue } from './stored-value';
import { restoreGroups, type StoredStream, streamNodeAt } from './stream';

/** Checks the nodes of one stream, which may come in pieces, against each other and its counters. */
export class NodeValidator {
  private length = 0;
  private firstLive: StreamId | undefined = undefined;
  private lastLive: StreamId | undefined = undefined;
  private highest: StreamId | undefined = undefined;

  /** The listpacks must be valid. */
  add(value: StoredValue): void {
    for (let index = 0; index < value.partCount; index++) {
      const { masterId, listpack } = streamNodeAt(value, index);
      if (this.highest !== undefined && masterId.compare(this.highest) <= 0)
        corrupt('stream nodes are out of order');
      const node = validateStreamNode(masterId, listpack);
      this.length += node.liveCount;
      this.firstLive ??= node.firstId;
      this.lastLive = node.lastId ?? this.lastLive;
      this.highest = node.lastId ?? masterId;
    }
  }

  /** Also corrects the first ID, which files may have wrong or leave out. */
  finish(stored: StoredStream): void {
    const { length, lastLive } = this;
    if (length !== stored.length) corrupt(`a stream states ${stored.length} entries but has ${length}`);
    if (lastLive && lastLive.compare(stored.lastId) > 0) corrupt('a stream has an entry past its last ID');
    stored.firstId = this.firstLive ?? new StreamId();
  }
}

/** Checks streams that were read whole. Their groups are checked by building them, in a heap that is dropped as it fills. */
export class StreamValidator {
  private context: Context | undefined = undefined;

  validate(value: StoredValue): void {
    const stored = value.stream as StoredStream;
    const nodes = new NodeValidator();
    nodes.add(value);
    nodes.finish(stored);
    value.length = stored.length;
    if (stored.groupCount === 0 && stored.hasNoIdempotency) return;
    this.context ??= new Context();
    restoreGroups(value, new Stream(this.context));
    if (this.context.heap.usedBytes > KEPT_BYTES) this.context = undefined;
  }
}
