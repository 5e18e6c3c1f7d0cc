/*
 * A stream, with the type that added each part:
 *
 *     | n x (raw master ID: str, listpack: str) | length | last ID |
 *     | 19: first ID, max deleted ID, entries added | n x group | 26: idempotency |
 *
 *     group:     | name | last ID | 19: entries read | n x (raw ID, time, deliveries) | n x consumer |
 *                | 27: n x raw ID of a released entry |
 *     consumer:  | name | time seen | 21: time active | n x raw ID |
 */
import { type Int64, narrow, Slice } from '@russet/bytes/internals';
import {
  DEFAULT_LIMITS,
  estimateEntriesRead,
  RAW_ID_BYTES,
  type Stream,
  StreamBuilder,
  type StreamCounters,
  StreamId,
  type StreamNode,
} from '@russet/containers/internals';
import { corrupt } from '../errors';
import { RdbType } from '../format';
import { INCOMPLETE, Input } from './input';
import { rewind } from './reading';
import type { StoredValue } from './stored-value';
import { peekString } from './string-table';

/** What an older type leaves out is filled in as Redis does on loading. `toCell` and `toData` give the groups. */
export interface StoredStream extends StreamCounters {
  groupCount: number;
  /** Of all groups. */
  pendingCount: number;
  /** @internal Whether it has no idempotency keys, and the default limits on them. */
  hasNoIdempotency: boolean;
  /** @internal Where in the value's body the groups start. */
  groupsAt: number;
}

function readId(input: Input): StreamId {
  return new StreamId(input.unsigned(), input.unsigned());
}

function readCounter(input: Input): Int64 {
  const unsigned = input.unsigned();
  return typeof unsigned === 'number' ? unsigned : narrow(BigInt.asIntN(64, unsigned));
}

function readTime(input: Input): number {
  const time = input.signed();
  return typeof time === 'number' ? time : corrupt(`a stream holds the impossible time ${time}`);
}

export function readMasterId(input: Input, { masterIds }: StoredValue): void {
  const key = peekString(input);
  if (key.length !== RAW_ID_BYTES) corrupt('the key of a stream node is not an ID');
  masterIds.push(key);
}

/** Reads what lies between the nodes and the groups. */
export function readStreamCounters(input: Input, type: RdbType): StoredStream {
  const length = input.length();
  const hasCounters = type >= RdbType.StreamWithCounters;
  return {
    length,
    lastId: readId(input),
    firstId: hasCounters ? readId(input) : new StreamId(),
    maxDeletedId: hasCounters ? readId(input) : new StreamId(),
    entriesAdded: hasCounters ? readCounter(input) : length,
    groupCount: 0,
    pendingCount: 0,
    hasNoIdempotency: true,
    groupsAt: 0,
  };
}

/** What comes next. Each but the first comes any number of times, and the step after the last reads what follows them. */
enum Next {
  GroupCount,
  Group,
  Pending,
  Consumer,
  Claim,
  Release,
  Producer,
  IdempotencyKey,
  Nothing,
}

/** Reads a stream from its groups on, counting them in `stored`, and passes each thing to the builder if there is one. */
export class GroupsParser {
  private readonly id = new StreamId();
  private next = Next.GroupCount;
  private groupsLeft = 0;
  /** Consumers or producers. */
  private ownersLeft = 0;
  /** Pending entries, IDs or keys. */
  private itemsLeft = 0;

  constructor(
    private readonly input: Input,
    private readonly type: RdbType,
    private readonly stored: StoredStream,
    private readonly builder?: StreamBuilder,
  ) {
    builder?.setCounters(stored);
  }

  /** Goes as far as the bytes at hand allow, and says whether that was to the end. */
  readAtHand(): boolean {
    const { input } = this;
    let { at } = input;
    try {
      for (; this.next !== Next.Nothing; at = input.at) this.next = this.step();
    } catch (error) {
      rewind(input, at, error);
    }
    return this.next === Next.Nothing;
  }

  /** Throws `INCOMPLETE` unless it is all at hand. */
  readAll(): void {
    if (!this.readAtHand()) throw INCOMPLETE;
  }

  /** It may be cut off and tried again, so it must read before it changes anything. */
  private step(): Next {
    switch (this.next) {
      case Next.GroupCount:
        this.groupsLeft = this.stored.groupCount = this.input.length();
        return Next.Group;
      case Next.Group:
        return this.groupsLeft > 0 ? this.group() : this.idempotencyLimits();
      case Next.Pending:
        return this.itemsLeft > 0 ? this.pending() : this.consumerCount();
      case Next.Consumer:
        return this.ownersLeft > 0 ? this.consumer() : this.releaseCount();
      case Next.Claim:
        return this.itemsLeft > 0 ? this.claim() : Next.Consumer;
      case Next.Release:
        if (this.itemsLeft > 0) return this.claim();
        this.builder?.endGroup();
        return Next.Group;
      case Next.Producer:
        return this.ownersLeft > 0 ? this.producer() : this.idempotencyCounts();
      default:
        return this.itemsLeft > 0 ? this.idempotencyKey() : Next.Producer;
    }
  }

  private group(): Next {
    const { input, type, stored } = this;
    const name = peekString(input);
    const lastId = readId(input);
    const entriesRead = type === RdbType.Stream ? estimateEntriesRead(stored, lastId) : readCounter(input);
    this.itemsLeft = input.length();
    this.builder?.startGroup(name, lastId, entriesRead, this.itemsLeft);
    this.groupsLeft--;
    return Next.Pending;
  }

  private pending(): Next {
    const id = this.rawId();
    const deliveredAt = readTime(this.input);
    const deliveries = readCounter(this.input);
    this.builder?.addPending(id, deliveredAt, deliveries);
    this.stored.pendingCount++;
    this.itemsLeft--;
    return Next.Pending;
  }

  private consumerCount(): Next {
    this.ownersLeft = this.input.length();
    return Next.Consumer;
  }

  private consumer(): Next {
    const { input } = this;
    const name = peekString(input);
    const seenAt = readTime(input);
    const activeAt = this.type >= RdbType.StreamWithActiveTimes ? readTime(input) : seenAt;
    this.itemsLeft = input.length();
    this.builder?.startConsumer(name, seenAt, activeAt);
    this.ownersLeft--;
    return Next.Claim;
  }

  private releaseCount(): Next {
    this.itemsLeft = this.type >= RdbType.StreamWithReleases ? this.input.length() : 0;
    return Next.Release;
  }

  private claim(): Next {
    const id = this.rawId();
    this.builder?.claim(id, this.next === Next.Release);
    this.itemsLeft--;
    return this.next;
  }

  private idempotencyLimits(): Next {
    const { input } = this;
    if (this.type < RdbType.StreamWithIdempotency) return Next.Nothing;
    const duration = input.length();
    const maxSize = input.length();
    this.ownersLeft = input.length();
    this.builder?.setIdempotencyLimits(duration, maxSize);
    this.stored.hasNoIdempotency =
      this.ownersLeft === 0 &&
      duration === DEFAULT_LIMITS.streamIdmpDuration &&
      maxSize === DEFAULT_LIMITS.streamIdmpMaxsize;
    return Next.Producer;
  }

  private producer(): Next {
    const name = peekString(this.input);
    this.itemsLeft = this.input.length();
    this.builder?.startProducer(name);
    this.ownersLeft--;
    return Next.IdempotencyKey;
  }

  private idempotencyKey(): Next {
    const key = peekString(this.input);
    const id = readId(this.input);
    this.builder?.addIdempotencyKey(key, id);
    this.itemsLeft--;
    return Next.IdempotencyKey;
  }

  private idempotencyCounts(): Next {
    const added = readCounter(this.input);
    const duplicates = readCounter(this.input);
    this.builder?.setIdempotencyCounts(added, duplicates);
    return Next.Nothing;
  }

  private rawId(): StreamId {
    return this.id.readRaw(this.input.bytes, this.input.take(RAW_ID_BYTES));
  }
}

/** Steps over all that follows the nodes of a stream whose body begins at `bodyStart`. */
export function skimStream(input: Input, type: RdbType, bodyStart: number): StoredStream {
  const stored = readStreamCounters(input, type);
  stored.groupsAt = input.at - bodyStart;
  new GroupsParser(input, type, stored).readAll();
  return stored;
}

/** Gives a new stream all but the nodes of one that was read whole. Throws `CorruptDataError`. */
export function restoreGroups(value: StoredValue, stream: Stream): void {
  const stored = value.stream as StoredStream;
  const input = new Input().point(value.body);
  const builder = new StreamBuilder(stream);
  input.take(stored.groupsAt);
  new GroupsParser(input, value.type, { ...stored }, builder).readAll();
  builder.finish();
}

export function streamNodeAt(value: StoredValue, index: number): StreamNode {
  const listpack = new Slice();
  const { bytes, start } = value.masterIds.at(index, listpack);
  return { masterId: new StreamId().readRaw(bytes, start), listpack: value.modernPart(index, listpack) };
}

/** As `streamNodesOf`, one at a time. */
export function* eachStreamNode(value: StoredValue): Generator<StreamNode> {
  for (let index = 0; value.typeName === 'stream' && index < value.partCount; index++)
    yield streamNodeAt(value, index);
}

/** The nodes of a stored stream, which point into its bytes. */
export function streamNodesOf(value: StoredValue): StreamNode[] {
  return [...eachStreamNode(value)];
}
