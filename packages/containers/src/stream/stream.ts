import { type BytesLike, type Int64, invariant, requireWhole, Slice } from '@russet/bytes/internals';
import { type Cell, Encoding, type LargeValue, type ValueType } from '../cell';
import { Context, type ContextOptions } from '../context';
import type { ReadonlyStream } from '../views';
import { copyStream } from './copy';
import { StreamCursor } from './cursor';
import {
  describeLookup,
  describeStream,
  type StreamDescription,
  type StreamLookupDescription,
} from './describe';
import { StreamEntries, type StreamNode, type TrimRule } from './entries';
import { Footprint } from './footprint';
import { ConsumerGroup } from './group';
import { MAX_ID_PART, StreamId, type StreamIdLike } from './id';
import { Idempotency } from './idempotency';
import type { StreamEntry } from './node-reader';
import { wrappingAdd } from './progress';
import { Roster } from './roster';
import { restoreState, type StreamState, stateOf } from './state';

/** What the JavaScript objects of an empty stream take in V8. */
const STREAM_OBJECT_BYTES = 640;
const NO_GROUPS: ConsumerGroup[] = [];

/**
 * What removing an entry does about groups: `keep` leaves it in their pending lists, `delete` takes it
 * out of them, and `acked` spares an entry that some group has yet to read or to acknowledge.
 */
export type ReferencePolicy = 'keep' | 'delete' | 'acked';

export type StreamFields = Record<string, BytesLike> | Iterable<readonly [BytesLike, BytesLike]>;

/** An append-only log of field and value pairs under ascending IDs. What its methods return are copies. */
export class Stream implements LargeValue {
  readonly entries: StreamEntries;
  readonly idempotency: Idempotency;
  /** Of the first live entry; 0-0 if there is none. */
  readonly firstId = new StreamId();
  /** The last ID given out, whose entry may be gone. */
  readonly lastId = new StreamId();
  readonly maxDeletedId = new StreamId();
  entriesAdded: Int64 = 0;
  /** Made for the first group. */
  groupsByName: Roster<ConsumerGroup> | undefined = undefined;

  private readonly context: Context;
  private readonly footprint: Footprint;
  private sortedGroups: ConsumerGroup[] | undefined = NO_GROUPS;
  /** The group that `compact` is at; -1 is the entries. */
  private stage = -1;

  constructor(context?: Context | ContextOptions) {
    this.context = Context.from(context);
    this.footprint = new Footprint(this.context.heap);
    this.entries = new StreamEntries(this.footprint);
    this.idempotency = new Idempotency(this.footprint, this.context.limits);
    this.footprint.account(STREAM_OBJECT_BYTES);
  }

  /** Builds a stream from copies of valid nodes, in order, and a valid state. */
  static from(nodes: Iterable<StreamNode>, state: StreamState, context?: Context | ContextOptions): Stream {
    const stream = new Stream(context);
    for (const node of nodes) stream.entries.appendNode(node);
    restoreState(stream, state);
    return stream;
  }

  get length(): number {
    return this.entries.length;
  }

  /** In the order of their names. */
  get groups(): readonly ConsumerGroup[] {
    this.sortedGroups ??= this.groupsByName?.values() ?? NO_GROUPS;
    return this.sortedGroups;
  }

  /** Adds an entry under `id`, or under the next ID for a time in milliseconds, and returns that ID. */
  add(fields: StreamFields, id: StreamIdLike | number = Date.now()): StreamId {
    const pairs = Symbol.iterator in fields ? [...fields] : Object.entries(fields);
    const items = pairs.flatMap(([field, value]) => [Slice.from(field), Slice.from(value)]);
    const chosen =
      typeof id === 'number'
        ? this.nextId(requireWhole(id, 'a time', 0), new StreamId())
        : StreamId.from(id).clone();
    if (items.length === 0) throw new RangeError('An entry needs at least one field');
    if (chosen.compare(this.lastId) <= 0) throw new RangeError(`ID ${chosen} is not above ${this.lastId}`);
    this.append(chosen, items, 0, items.length);
    return chosen;
  }

  /** The ID for an entry added at `now`. If the clock is behind, it follows the last ID. */
  nextId(now: number, into: StreamId): StreamId {
    if (into.set(now, 0).compare(this.lastId) <= 0) into.copy(this.lastId).increment();
    return into;
  }

  /** Adds the fields and values `items[from]` up to `items[to]`, under an ID above the last. */
  append(id: StreamId, items: readonly Slice[], from: number, to: number): void {
    this.entries.append(id, items, from, to, this.context.limits);
    this.entriesAdded = wrappingAdd(this.entriesAdded, 1);
    this.lastId.copy(id);
    if (this.length === 1) this.firstId.copy(id);
  }

  get(id: StreamIdLike): StreamEntry | undefined {
    const exact = StreamId.from(id);
    return this.range(exact, exact)[0];
  }

  /** The entries from `low` to `high`, both included. */
  range(
    low: StreamIdLike = StreamId.MIN,
    high: StreamIdLike = StreamId.MAX,
    { count = Infinity, reverse = false } = {},
  ): StreamEntry[] {
    const cursor = new StreamCursor();
    const found: StreamEntry[] = [];
    cursor.open(this.entries.nodes, StreamId.from(low), StreamId.from(high, MAX_ID_PART), reverse);
    while (found.length < count && cursor.advance()) found.push(cursor.toEntry());
    return found;
  }

  /** Reads ahead in batches, so the stream may change during the walk. */
  *[Symbol.iterator](): Iterator<StreamEntry> {
    const next = new StreamId();
    do {
      const batch = this.range(next, StreamId.MAX, { count: 100 });
      if (batch.length === 0) return;
      next.copy(batch[batch.length - 1].id);
      yield* batch;
    } while (next.increment());
  }

  delete(id: StreamIdLike): boolean {
    const exact = StreamId.from(id);
    if (!this.entries.delete(exact)) return false;
    if (exact.compare(this.maxDeletedId) > 0) this.maxDeletedId.copy(exact);
    if (exact.compare(this.firstId) === 0) this.firstId.copy(this.entries.edgeId(false));
    return true;
  }

  /** Removes the oldest entries, and returns how many. */
  trim(
    rule: { maxLength?: number; minId?: StreamIdLike; approximate?: boolean; limit?: number },
    policy: ReferencePolicy = 'keep',
  ): number {
    const { maxLength = Infinity, minId, approximate = false, limit = Infinity } = rule;
    return this.trimBy(
      {
        maxLength: requireWhole(maxLength, 'maxLength', 0),
        minId: minId === undefined ? minId : StreamId.from(minId),
        approximate,
        limit: requireWhole(limit, 'limit', 0),
      },
      policy,
    );
  }

  trimBy(rule: TrimRule, policy: ReferencePolicy): number {
    const removed = this.entries.trim(
      rule,
      policy === 'keep' ? undefined : this.unreference.bind(this, policy),
    );
    if (removed > 0) this.firstId.copy(this.entries.edgeId(false));
    return removed;
  }

  /** Applies a policy to an entry that is about to be removed, and says whether it may be. */
  unreference(policy: ReferencePolicy, id: StreamId): boolean {
    if (policy === 'keep') return true;
    for (const group of this.groups) {
      if (policy === 'delete') {
        this.groupsByName?.preserve(group);
        group.pending.delete(id);
      } else if (group.lastId.compare(id) < 0 || group.pending.find(id) !== 0) {
        return false;
      }
    }
    return true;
  }

  group(name: BytesLike): ConsumerGroup | undefined {
    return this.groupsByName?.get(name);
  }

  /** A group that will be given the entries after `lastId`. */
  createGroup(name: BytesLike, lastId: StreamIdLike = StreamId.MIN): ConsumerGroup {
    if (this.group(name)) throw new RangeError(`There is already a group named ${Slice.from(name)}`);
    const after = StreamId.from(lastId);
    const group = new ConsumerGroup(Slice.from(name).latin1(), this, this.footprint);
    group.lastId.copy(after);
    this.groupsByName ??= new Roster(this.footprint);
    this.groupsByName.add(name, group);
    this.sortedGroups = undefined;
    return group;
  }

  deleteGroup(name: BytesLike): boolean {
    const group = this.group(name);
    if (group === undefined) return false;
    group.drain(Infinity);
    this.groupsByName?.delete(name);
    this.sortedGroups = undefined;
    return true;
  }

  /** Everything but the nodes, which `entries` iterates. */
  state(): StreamState {
    return stateOf(this);
  }

  /** Nodes `from` to `from + count`, each with up to `elementLimit` elements, and the tree above them. */
  describe(from = 0, count = 16, elementLimit = 4096): StreamDescription {
    return describeStream(this.entries, from, count, elementLimit);
  }

  describeLookup(id: StreamIdLike): StreamLookupDescription {
    return describeLookup(this.entries, StreamId.from(id));
  }

  memoryUsage(): number {
    return this.footprint.bytes;
  }

  clone(): Stream {
    const copy = new Stream(this.context.forNewValue());
    try {
      copyStream(this, copy);
      return copy;
    } catch (error) {
      copy.release(Infinity);
      throw error;
    }
  }

  release(budget: number): boolean {
    const { groupsByName } = this;
    budget = this.idempotency.drain(this.entries.drain(budget));
    for (let group = groupsByName?.last(); group !== undefined && budget > 0; group = groupsByName?.last()) {
      groupsByName?.preserveAll();
      budget = group.drain(budget);
      if (budget <= 0) return false;
      groupsByName?.deleteLast();
      budget -= 1;
    }
    if (budget <= 0) return false;
    groupsByName?.free();
    this.entries.nodes.free();
    this.footprint.account(-STREAM_OBJECT_BYTES);
    return true;
  }

  compact(budget: number): boolean {
    const part = this.stage < 0 ? this.entries : this.groups[this.stage];
    if (part?.compact(budget) === false || ++this.stage < this.groups.length) return false;
    this.groupsByName?.compact();
    this.idempotency.producers?.compact();
    this.stage = -1;
    return true;
  }

  check(): void {
    this.entries.check();
    invariant(
      this.entries.edgeId(false).compare(this.firstId) === 0,
      'the first ID is that of the first entry',
    );
    invariant(this.entries.edgeId(true).compare(this.lastId) <= 0, 'no entry is past the last ID');
    this.groupsByName?.check();
    this.idempotency.producers?.check();
    for (const group of this.groups) group.check();
  }
}

/** A stream is always an object, so all that its cell needs is a way to it. */
class StreamCell {
  constructor(private readonly cell: Cell) {}

  get stream(): Stream {
    return this.cell.object as Stream;
  }
}

export const STREAM: ValueType<StreamCell, { readonly stream: ReadonlyStream }> = {
  name: 'stream',
  initialise: (cell) => cell.holdObject(Encoding.Stream, new Stream(cell.context)),
  wrap: (cell) => new StreamCell(cell),
};
