// A stream as it was at an instant. A group, consumer or producer gets its image when the walk reaches it or when it
// is first looked up, and a lone group or consumer at once, so taking any of these is O(1). Without an instant, the
// stream must not change.

import { type Int64, listpackSize, offsetOf, type Ref, Slice } from '@russet/bytes/internals';
import { EntryTable, readValue } from '../dict';
import type { Image, Instant } from '../instant';
import type { Consumer } from './consumer';
import type { ConsumerGroup } from './group';
import { RAW_ID_BYTES, type StreamId } from './id';
import type { Producer } from './idempotency';
import { PENDING_DATA_BYTES, type Pending, type PendingList } from './pending';
import { BlockImage, IndexImage, TreeImage } from './radix/image';
import type { RosterImage } from './roster';
import type { Stream } from './stream';

export interface ConsumerImage {
  name: Uint8Array;
  seenAt: number;
  activeAt: number;
  /** Only its keys mean anything. */
  pending: IndexImage;
}

/** The raw IDs of a group's released entries, in the order of their release. */
export class ReleasedImage {
  remaining: number;
  private readonly id = new Slice(new Uint8Array(RAW_ID_BYTES));
  private hasBegun = false;
  /** By ID, the ID that came next, for each entry that has left the list or lost its successor. */
  private successors: EntryTable | undefined = undefined;
  private readonly found = new Slice();

  constructor(
    private readonly pending: PendingList,
    private readonly instant: Instant | undefined,
  ) {
    this.remaining = pending.releasedCount;
    if (this.remaining > 0) pending.rawId(pending.oldest, this.found).copyTo(this.id.bytes, 0);
  }

  next(): Slice {
    const { pending, successors, id, found } = this;
    if (this.hasBegun) {
      const kept = successors?.find(id) ?? 0;
      if (kept === 0) pending.rawId(pending.newer(pending.byId.get(id)), found);
      else readValue((successors as EntryTable).heap, kept, found);
      found.copyTo(id.bytes, 0);
    }
    this.hasBegun = true;
    this.remaining--;
    return id;
  }

  /** A released entry, if any, is about to go or to get another successor. */
  preserve(entry: Pending): void {
    const { pending, found } = this;
    if (this.remaining === 0 || entry === 0 || pending.newer(entry) === 0) return;
    this.successors ??= new EntryTable((this.instant as Instant).context);
    if (this.successors.find(pending.rawId(entry, found)) !== 0) return;
    const { bytes, start } = readValue(
      this.successors.heap,
      this.successors.insert(found, RAW_ID_BYTES),
      found,
    );
    pending.rawId(pending.newer(entry), found).copyTo(bytes, start);
  }
}

export class GroupImage implements Image {
  readonly name: Uint8Array;
  readonly lastId: StreamId;
  readonly entriesRead: Int64;
  readonly pending: BlockImage;
  readonly consumers: RosterImage<ConsumerImage>;
  readonly released: ReleasedImage;

  constructor(
    private readonly group: ConsumerGroup,
    private readonly instant: Instant | undefined,
  ) {
    this.name = group.name;
    this.lastId = group.lastId.clone();
    this.entriesRead = group.entriesRead;
    this.pending = new BlockImage(group.pending.byId, instant, () => PENDING_DATA_BYTES, RAW_ID_BYTES);
    this.consumers = group.consumers.imageAt(instant, ({ name, seenAt, activeAt, pending }) => ({
      name,
      seenAt,
      activeAt,
      pending: new IndexImage(pending, instant, (entry) => entry, RAW_ID_BYTES),
    }));
    this.released = new ReleasedImage(group.pending, instant);
    if (instant !== undefined) group.pending.image = instant.add(this);
  }

  /** An ID is about to stop being pending, or to be given to `newOwner`. `entry` is 0 if it is not pending yet. */
  preserve(id: Slice, entry: Pending, newOwner?: Consumer): void {
    const { pending } = this.group;
    const owner = entry === 0 ? undefined : pending.owner(entry);
    pending.byId.image?.preserve(id);
    if (owner !== newOwner) {
      this.preserveOwned(id, owner);
      this.preserveOwned(id, newOwner);
    }
    if (entry === 0 || owner !== undefined) return;
    this.released.preserve(pending.older(entry));
    this.released.preserve(entry);
  }

  /** The whole group is about to go. Its indexes tell their own images. */
  preserveAll(): void {
    const { pending, consumers } = this.group;
    consumers.preserveAll();
    for (let i = 0, entry = pending.oldest; i < pending.releasedCount; i++, entry = pending.newer(entry))
      this.released.preserve(entry);
    this.finish();
  }

  /** Lets go of a group that has been read. */
  finish(): void {
    this.instant?.drop(this);
  }

  close(): void {
    this.group.pending.image = undefined;
  }

  private preserveOwned(id: Slice, owner: Consumer | undefined): void {
    if (owner === undefined) return;
    this.group.consumers.preserve(owner);
    owner.pending.image?.preserve(id);
  }
}

export class StreamImage {
  readonly nodes: BlockImage;
  readonly length: number;
  readonly firstId: StreamId;
  readonly lastId: StreamId;
  readonly maxDeletedId: StreamId;
  readonly entriesAdded: Int64;
  readonly groups: RosterImage<GroupImage> | undefined;
  readonly producers: TreeImage<Producer, Producer> | undefined;
  readonly idempotency: { durationSeconds: number; maxSize: number; added: Int64; duplicates: Int64 };

  constructor(stream: Stream, instant?: Instant) {
    const { entries, groupsByName } = stream;
    const { durationSeconds, maxSize, added, duplicates, producers } = stream.idempotency;
    this.nodes = new BlockImage(
      entries.nodes,
      instant,
      (node) => entries.listpackOf(node).length,
      RAW_ID_BYTES,
    );
    this.length = stream.length;
    this.firstId = stream.firstId.clone();
    this.lastId = stream.lastId.clone();
    this.maxDeletedId = stream.maxDeletedId.clone();
    this.entriesAdded = stream.entriesAdded;
    this.groups = groupsByName?.imageAt(instant, (group) => new GroupImage(group, instant));
    this.producers =
      producers && new TreeImage(producers, instant, ({ name, keys }) => ({ name, keys: new Map(keys) }));
    this.idempotency = { durationSeconds, maxSize, added, duplicates };
  }

  /** Of the node that `nodes.next` gave. */
  listpackOf(node: Ref): Slice {
    const bytes = this.nodes.heap.bytes(node);
    return new Slice(bytes, offsetOf(node), offsetOf(node) + listpackSize(bytes, offsetOf(node)));
  }
}
