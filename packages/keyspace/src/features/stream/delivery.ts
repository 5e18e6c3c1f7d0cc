import { addInt64, type Int64, type Slice } from '@russet/bytes/internals';
import type { Consumer, ConsumerGroup, Pending, StreamId } from '@russet/containers/internals';
import { Offer } from '../../catalog/offer';
import type { Client } from '../../runtime/client';
import { changedQuietly } from './access';
import { IdPrinter, idText } from './ids';

/** About what a consumer takes of the JavaScript heap. */
const CONSUMER_BYTES = 250;

/** Reading and claiming go on when memory is short, but cannot make a consumer then. They may make `count` of them. */
export function ensureConsumerRoom({ core }: Client, group: ConsumerGroup, name: Slice, count = 1): void {
  const { heap } = core.context;
  const bytes = count * (CONSUMER_BYTES + name.length);
  if (!heap.hasObjectRoom(bytes) && !group.consumers.has(name)) heap.ensureObjectRoom(bytes);
}

/** For the second ID of a command in the feed. */
class LastIdPrinter extends IdPrinter {}

/**
 * One consumer's visit to its group. What it is handed depends on the clock, so the feed does not get the
 * command: it gets each change, as a command that states the outcome.
 */
export class Delivery {
  readonly now: number;
  readonly consumer: Consumer;
  /** Whether the feed has yet to hear of the consumer, and of the group's last ID. */
  private isConsumerNew: boolean;
  private hasAdvanced = false;
  /** A visit counts as one change, however many entries it took. */
  private hasChanged = false;

  constructor(
    private readonly client: Client,
    private readonly key: Slice,
    readonly group: ConsumerGroup,
    private readonly groupName: Slice,
    private readonly consumerName: Slice,
  ) {
    const known = group.consumers.get(consumerName);
    this.now = client.core.now;
    this.consumer = known ?? group.createConsumer(consumerName, this.now);
    this.consumer.seenAt = this.now;
    this.isConsumerNew = known === undefined;
    if (this.isConsumerNew) changedQuietly(client.db, key, 'xgroup-createconsumer');
    client.propagateNothing();
  }

  /** The count stays at its maximum, which marks an entry as failed for good. */
  deliveriesAfter(entry: Pending): Int64 {
    const deliveries = this.group.pending.deliveries(entry);
    return addInt64(deliveries, 1) ?? deliveries;
  }

  idleTime(entry: Pending): number {
    return Math.max(0, this.now - this.group.pending.deliveredAt(entry));
  }

  /** Makes an ID pending for the consumer, who thereby counts as active. `entry` is 0 if it has not been looked up or found. */
  hand(id: StreamId, entry: Pending, deliveries: Int64, time = this.now): void {
    this.consumer.activeAt = this.now;
    this.hasChanged = true;
    this.record(id, entry, deliveries, time);
  }

  /** By itself this is a consumer rereading its history, which Redis does not count as a change. */
  record(id: StreamId, entry: Pending, deliveries: Int64, time = this.now): void {
    const { group, consumer } = this;
    if (entry === 0) group.pending.assign(id, consumer, time, deliveries);
    else group.pending.reassign(entry, consumer, time, deliveries);
    this.isConsumerNew = false;
    if (this.client.core.feed.isActive) this.propagateClaim(id, deliveries, time);
  }

  /** For a pending ID whose entry has been deleted. */
  drop(id: StreamId): void {
    if (!this.group.acknowledge(id)) return;
    this.hasChanged = true;
    this.client.propagate('XACK', this.key, this.groupName, idText(this.client.core, id));
  }

  noteAdvance(): void {
    this.hasAdvanced = true;
  }

  finish(): void {
    const { client, key, groupName } = this;
    if (this.hasChanged || this.hasAdvanced) changedQuietly(client.db, key);
    if (this.hasAdvanced && client.core.feed.isActive) this.propagateAdvance();
    if (this.isConsumerNew) client.propagate('XGROUP', 'CREATECONSUMER', key, groupName, this.consumerName);
  }

  private propagateClaim(id: StreamId, deliveries: Int64, time: number): void {
    const { client, key, groupName, consumerName } = this;
    const claimed = idText(client.core, id);
    const last = client.core.reuse(LastIdPrinter).print(this.group.lastId);
    // biome-ignore format: the words of one command
    client.propagate(
      'XCLAIM', key, groupName, consumerName, 0, claimed,
      'TIME', time, 'RETRYCOUNT', deliveries, 'FORCE', 'JUSTID', 'LASTID', last,
    );
  }

  /** A group that was set back can count more entries than were added. SETID would cap that, so the total is raised meanwhile. */
  private propagateAdvance(): void {
    const { client, key, groupName } = this;
    const { core } = client;
    const { entriesRead, stream } = this.group;
    if (core.use(Offer).predates('7.0.0')) {
      client.propagate('XGROUP', 'SETID', key, groupName, idText(core, this.group.lastId));
      return;
    }
    const { entriesAdded, lastId, maxDeletedId } = stream;
    const needsRoom =
      entriesRead > entriesAdded && entriesAdded >= stream.length && lastId.compare(maxDeletedId) >= 0;
    if (needsRoom) this.propagateTotal(entriesRead);
    const last = idText(core, this.group.lastId);
    client.propagate('XGROUP', 'SETID', key, groupName, last, 'ENTRIESREAD', entriesRead);
    if (needsRoom) this.propagateTotal(entriesAdded);
  }

  private propagateTotal(total: Int64): void {
    const { client, key, group } = this;
    client.propagate('XSETID', key, idText(client.core, group.stream.lastId), 'ENTRIESADDED', total);
  }
}
