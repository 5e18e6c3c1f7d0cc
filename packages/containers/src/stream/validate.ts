import {
  CorruptDataError,
  type Int64,
  integerAt,
  LISTPACK_HEADER_SIZE,
  Slice,
  sizeAt,
  stringHeadSize,
} from '@russet/bytes/internals';
import { StreamId } from './id';
import { DELETED, SAME_FIELDS } from './node-reader';

export type StreamElementRole =
  | 'live count'
  | 'deleted count'
  | 'master field count'
  | 'master field'
  | 'master end'
  | 'flags'
  | 'ms delta'
  | 'seq delta'
  | 'field count'
  | 'field'
  | 'value'
  | 'element count';

export interface StreamNodeSummary {
  liveCount: number;
  deletedCount: number;
  /** Of the live entries, so missing if there are none. */
  firstId?: StreamId;
  lastId?: StreamId;
}

export interface StreamNodeVisitor {
  element(role: StreamElementRole): void;
  /** Called after the entry's last element. */
  entry(id: StreamId, flags: number): void;
}

export function corruptStream(problem: string): never {
  throw new CorruptDataError(`Invalid stream: ${problem}`);
}

/** Takes the elements of a valid listpack one by one, trusting nothing that they say. */
class Elements {
  private readonly bytes: Uint8Array;
  private readonly size: number;
  private readonly end: number;
  private at: number;

  constructor(
    { bytes, start, end }: Slice,
    private readonly visitor?: StreamNodeVisitor,
  ) {
    this.bytes = bytes;
    this.size = end - start;
    this.end = end - 1;
    this.at = start + LISTPACK_HEADER_SIZE;
  }

  get isAtEnd(): boolean {
    return this.at === this.end;
  }

  skip(role: StreamElementRole): void {
    if (this.isAtEnd) corruptStream(`a node ends before its ${role}`);
    this.at += sizeAt(this.bytes, this.at);
    this.visitor?.element(role);
  }

  integer(role: StreamElementRole): Int64 {
    const { bytes, at } = this;
    this.skip(role);
    if (bytes[at] < 128) return bytes[at];
    if (stringHeadSize(bytes[at]) !== 0) corruptStream(`a node's ${role} is not an integer`);
    return integerAt(bytes, at);
  }

  count(role: StreamElementRole, max = this.size): number {
    const value = this.integer(role);
    if (typeof value === 'number' && value >= 0 && value <= max) return value;
    return corruptStream(`a node has ${value} as its ${role}`);
  }
}

function skipEntryBody(elements: Elements, flags: number, masterFieldCount: number): void {
  const sameFields = (flags & SAME_FIELDS) !== 0;
  const fieldCount = sameFields ? masterFieldCount : elements.count('field count');
  for (let i = 0; i < fieldCount; i++) {
    if (!sameFields) elements.skip('field');
    elements.skip('value');
  }
  if (elements.integer('element count') !== (sameFields ? fieldCount + 3 : fieldCount * 2 + 4))
    corruptStream('an entry miscounts its elements');
}

/** Checks that a valid listpack from outside is a stream node, or throws `CorruptDataError`. */
export function validateStreamNode(
  masterId: StreamId,
  listpack: Slice | Uint8Array,
  visitor?: StreamNodeVisitor,
): StreamNodeSummary {
  const elements = new Elements(Slice.from(listpack), visitor);
  const summary: StreamNodeSummary = {
    liveCount: elements.count('live count'),
    deletedCount: elements.count('deleted count'),
    firstId: undefined,
    lastId: undefined,
  };
  const masterFieldCount = elements.count('master field count');
  for (let i = 0; i < masterFieldCount; i++) elements.skip('master field');
  elements.count('master end', 0);

  const id = new StreamId();
  let live = 0;
  for (let i = summary.liveCount + summary.deletedCount; i > 0; i--) {
    const flags = elements.count('flags', DELETED | SAME_FIELDS);
    id.setOffset(masterId, elements.integer('ms delta'), elements.integer('seq delta'));
    skipEntryBody(elements, flags, masterFieldCount);
    visitor?.entry(id, flags);
    if (flags & DELETED) continue;
    if (summary.lastId ? id.compare(summary.lastId) <= 0 : id.compare(masterId) < 0)
      corruptStream(`entry ${id} is out of order`);
    summary.firstId ??= id.clone();
    summary.lastId = (summary.lastId ?? new StreamId()).copy(id);
    live++;
  }
  if (!elements.isAtEnd || live !== summary.liveCount) corruptStream('a node miscounts its entries');
  return summary;
}
