import type { Int64, Slice } from '@russet/bytes';
import { AgeOrder } from './age-order';
import type { Consumer } from './consumer';
import type { ConsumerGroup } from './group';
import { StreamId } from './id';
import type { Pending } from './pending';
import type { StreamCounters } from './progress';
import type { Stream } from './stream';
import { corruptStream } from './validate';

/**
 * Gives a stream all but its nodes, from outside and in the order of an RDB file. No call does more than
 * O(log n) work, and none makes an object for a pending entry. After the first thing that does not agree with
 * the others it ignores the rest, and the stream is only fit to be released.
 */
export class StreamBuilder {
  private problem: string | undefined = undefined;
  private group: GroupBuilder | undefined = undefined;
  private producer: { name: Slice; keys: Set<string> } | undefined = undefined;
  private producerNames: Set<string> | undefined = undefined;

  constructor(private readonly stream: Stream) {}

  setCounters({ entriesAdded, firstId, lastId, maxDeletedId }: StreamCounters): void {
    const { stream } = this;
    stream.entriesAdded = entriesAdded;
    stream.firstId.copy(firstId);
    stream.lastId.copy(lastId);
    stream.maxDeletedId.copy(maxDeletedId);
  }

  /** Its pending entries follow, then its consumers, each with its claims, and then `endGroup`. */
  startGroup(name: Slice, lastId: StreamId, entriesRead: Int64, pendingCount: number): void {
    if (this.stream.group(name) !== undefined) this.refuse('two groups have the same name');
    if (this.problem !== undefined) return;
    this.ensureObjectRoom(name.length);
    const group = this.stream.createGroup(name, lastId);
    group.entriesRead = entriesRead;
    this.group = new GroupBuilder(group, pendingCount);
  }

  addPending(id: StreamId, deliveredAt: number, deliveries: Int64): void {
    if (this.group?.addPending(id, deliveredAt, deliveries) === false) {
      this.refuse('an entry is pending twice in one group');
    }
  }

  startConsumer(name: Slice, seenAt: number, activeAt: number): void {
    this.ensureObjectRoom(name.length);
    if (this.group?.startConsumer(name, seenAt, activeAt) === false) {
      this.refuse('two consumers have the same name');
    }
  }

  /** Gives a pending entry to the latest consumer, or else releases it. */
  claim(id: StreamId, isReleased: boolean): void {
    if (this.group?.claim(id, isReleased) === false)
      this.refuse(`${id} has an owner too many, or is not pending`);
  }

  endGroup(): void {
    const id = this.group?.finish();
    this.group = undefined;
    if (id !== undefined) this.refuse(`pending entry ${id} has no consumer`);
  }

  setIdempotencyLimits(durationSeconds: number, maxSize: number): void {
    if (durationSeconds < 1 || maxSize < 1) this.refuse('an idempotency limit is 0');
    this.stream.idempotency.durationSeconds = durationSeconds;
    this.stream.idempotency.maxSize = maxSize;
  }

  startProducer(name: Slice): void {
    this.ensureObjectRoom();
    this.producerNames ??= new Set();
    if (!addIfNew(this.producerNames, name)) this.refuse('two producers have the same name');
    if (this.problem === undefined) this.producer = { name: name.clone(), keys: new Set() };
  }

  addIdempotencyKey(key: Slice, id: StreamId): void {
    const { producer } = this;
    if (producer === undefined) return;
    this.ensureObjectRoom();
    if (addIfNew(producer.keys, key)) this.stream.idempotency.remember(producer.name, key, id);
    else this.refuse('two idempotency keys have the same name');
  }

  setIdempotencyCounts(added: Int64, duplicates: Int64): void {
    this.stream.idempotency.added = added;
    this.stream.idempotency.duplicates = duplicates;
  }

  /** Throws `CorruptDataError` if anything was refused. */
  finish(): void {
    if (this.problem !== undefined) corruptStream(this.problem);
  }

  private ensureObjectRoom(bytes = 0): void {
    this.stream.entries.nodes.heap.ensureObjectRoom(bytes);
  }

  private refuse(problem: string): void {
    this.problem ??= problem;
    this.group = this.producer = undefined;
  }
}

function addIfNew(names: Set<string>, name: Slice): boolean {
  return names.size < names.add(name.latin1()).size;
}

const FEW_PENDING = 32;

/** Its methods say whether what they were given agrees with what came before. */
class GroupBuilder {
  /** Only for many entries, which are sorted together. A few take their places as they come. */
  private readonly byAge: AgeOrder | undefined;
  private readonly highestId = new StreamId();
  private consumer: Consumer | undefined = undefined;
  private unclaimed = 0;
  /** The next by age. Entries are delivered in batches, so it is likely to be claimed next. */
  private afterClaimed: Pending = 0;

  constructor(
    private readonly group: ConsumerGroup,
    pendingCount: number,
  ) {
    this.byAge = pendingCount > FEW_PENDING ? new AgeOrder(group.pending, pendingCount) : undefined;
  }

  addPending(id: StreamId, deliveredAt: number, deliveries: Int64): boolean {
    const { pending } = this.group;
    if (id.compare(this.highestId) > 0) this.highestId.copy(id);
    else if (this.find(id) !== 0) return false;
    const entry = pending.addUnclaimed(id, deliveredAt, deliveries);
    if (this.byAge === undefined) pending.enlist(entry);
    else this.byAge.add(entry, deliveredAt);
    this.unclaimed++;
    return true;
  }

  startConsumer(name: Slice, seenAt: number, activeAt: number): boolean {
    if (this.group.consumers.has(name)) return false;
    this.consumer?.pending.settle();
    this.consumer = this.group.createConsumer(name, seenAt);
    this.consumer.activeAt = activeAt;
    return true;
  }

  /** There are as many claims as entries, so each claim also pays for one step of the sort. */
  claim(id: StreamId, isReleased: boolean): boolean {
    const { pending } = this.group;
    const likely = this.byAge === undefined ? this.afterClaimed || pending.oldest : 0;
    const entry = likely !== 0 && pending.hasId(likely, id) ? likely : this.find(id);
    if (entry === 0 || !pending.isUnclaimed(entry)) return false;
    if (likely !== 0) this.afterClaimed = pending.newer(entry);
    pending.claim(entry, isReleased ? undefined : this.consumer);
    if (this.byAge !== undefined) pending.enlist(this.byAge.take());
    this.unclaimed--;
    return true;
  }

  /** Returns the first entry that nothing claimed, if there is one. */
  finish(): StreamId | undefined {
    const { pending } = this.group;
    this.consumer?.pending.settle();
    pending.byId.settle();
    if (this.unclaimed === 0) return undefined;
    const walk = pending.inIdOrder();
    let entry = walk.next();
    while (!pending.isUnclaimed(entry)) entry = walk.next();
    return pending.readId(entry, new StreamId());
  }

  private find(id: StreamId): Pending {
    const { pending } = this.group;
    pending.byId.settle();
    return pending.find(id);
  }
}
