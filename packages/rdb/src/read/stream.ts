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
import { Input } from './input';
import { atOnce, patiently, type Reading, repeatedly } from './reading';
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

/** Reads a stream from its groups on, counting them in `stored`, and passes each thing to the builder if there is one. */
export class GroupsParser {
  private readonly id = new StreamId();

  constructor(
    private readonly input: Input,
    private readonly type: RdbType,
    private readonly stored: StoredStream,
    private readonly builder?: StreamBuilder,
  ) {}

  *read(): Reading {
    const { stored } = this;
    this.builder?.setCounters(stored);
    stored.groupCount = yield* this.count();
    for (let left = stored.groupCount; left > 0; left--) yield* this.group();
    if (this.type >= RdbType.StreamWithIdempotency) yield* this.idempotency();
  }

  private *group(): Reading {
    const { input, type, stored, builder } = this;
    const pendingCount = yield* patiently(input, () => {
      const name = peekString(input);
      const lastId = readId(input);
      const entriesRead = type === RdbType.Stream ? estimateEntriesRead(stored, lastId) : readCounter(input);
      const count = input.length();
      builder?.startGroup(name, lastId, entriesRead, count);
      return count;
    });
    yield* repeatedly(input, pendingCount, () => {
      const id = this.rawId();
      const deliveredAt = readTime(input);
      const deliveries = readCounter(input);
      builder?.addPending(id, deliveredAt, deliveries);
    });
    stored.pendingCount += pendingCount;
    for (let left = yield* this.count(); left > 0; left--) {
      yield* patiently(input, () => {
        const name = peekString(input);
        const seenAt = readTime(input);
        const activeAt = type >= RdbType.StreamWithActiveTimes ? readTime(input) : seenAt;
        builder?.startConsumer(name, seenAt, activeAt);
      });
      yield* this.claims(false);
    }
    if (type >= RdbType.StreamWithReleases) yield* this.claims(true);
    builder?.endGroup();
  }

  private *claims(areReleased: boolean): Reading {
    yield* repeatedly(this.input, yield* this.count(), () => {
      const id = this.rawId();
      this.builder?.claim(id, areReleased);
    });
  }

  private *idempotency(): Reading {
    const { input, builder } = this;
    const [duration, maxSize, producers] = yield* patiently(input, () => [
      input.length(),
      input.length(),
      input.length(),
    ]);
    builder?.setIdempotencyLimits(duration, maxSize);
    this.stored.hasNoIdempotency =
      producers === 0 &&
      duration === DEFAULT_LIMITS.streamIdmpDuration &&
      maxSize === DEFAULT_LIMITS.streamIdmpMaxsize;
    for (let left = producers; left > 0; left--) {
      const name = yield* patiently(input, () => peekString(input));
      builder?.startProducer(name);
      yield* repeatedly(input, yield* this.count(), () => {
        const key = peekString(input);
        const id = readId(input);
        builder?.addIdempotencyKey(key, id);
      });
    }
    const [added, duplicates] = yield* patiently(input, () => [readCounter(input), readCounter(input)]);
    builder?.setIdempotencyCounts(added, duplicates);
  }

  private count(): Reading<number> {
    return patiently(this.input, () => this.input.length());
  }

  private rawId(): StreamId {
    return this.id.readRaw(this.input.bytes, this.input.take(RAW_ID_BYTES));
  }
}

/** Steps over all that follows the nodes of a stream whose body begins at `bodyStart`. */
export function skimStream(input: Input, type: RdbType, bodyStart: number): StoredStream {
  const stored = readStreamCounters(input, type);
  stored.groupsAt = input.at - bodyStart;
  atOnce(new GroupsParser(input, type, stored).read());
  return stored;
}

/** Gives a new stream all but the nodes of one that was read whole. Throws `CorruptDataError`. */
export function restoreGroups(value: StoredValue, stream: Stream): void {
  const stored = value.stream as StoredStream;
  const input = new Input().point(value.body);
  const builder = new StreamBuilder(stream);
  input.take(stored.groupsAt);
  atOnce(new GroupsParser(input, value.type, { ...stored }, builder).read());
  builder.finish();
}

/** As `streamNodesOf`, one at a time. */
export function* eachStreamNode(value: StoredValue): Generator<StreamNode> {
  for (let index = 0; value.typeName === 'stream' && index < value.partCount; index++) {
    const { bytes, start } = value.masterIds.at(index, new Slice());
    yield { masterId: new StreamId().readRaw(bytes, start), listpack: value.modernPart(index) };
  }
}

/** The nodes of a stored stream, which point into its bytes. */
export function streamNodesOf(value: StoredValue): StreamNode[] {
  return [...eachStreamNode(value)];
}
