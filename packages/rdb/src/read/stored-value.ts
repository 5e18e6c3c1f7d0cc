import { Slice } from '@russet/bytes';
import type { TypeName } from '@russet/containers/internals';
import { PACKED_NODE, RdbType } from '../format';
import type { StoredArray } from './array';
import { BytesList, NumberList } from './lists';
import type { ModuleId } from './module';
import type { StoredStream } from './stream';
import { StringTable } from './string-table';

export type StoredTypeName = TypeName;

/** What a string of a value holds: `plain` is the text of one element, and the others are packed forms. */
export type PartFormat = 'plain' | 'listpack' | 'ziplist' | 'zipmap' | 'intset';

/**
 * A value as it is stored: its strings, called parts, and the numbers between them. `RdbReader` reuses
 * one of these for every key, and it points into the reader's buffer.
 */
export class StoredValue {
  type = RdbType.String;
  typeName: StoredTypeName = 'string';
  /** That of every part, but for the plain nodes of a quicklist. */
  format: PartFormat = 'plain';
  /** Elements, fields or live entries; for a string or a module's value, bytes. */
  length = 0;
  /** Everything after the key, as it is in the file. */
  readonly body = new Slice();
  /** Whether each field of a hash comes with a deadline, which may be none. */
  hasDeadlines = false;
  /** For a hash that follows a template, its field names. The parts then hold only values. */
  templateFields: Slice[] | undefined = undefined;
  /** Its counters. The nodes are the parts. */
  stream: StoredStream | undefined = undefined;
  array: StoredArray | undefined = undefined;
  module: ModuleId | undefined = undefined;

  /** @internal Whether the parts are only the latest of those that go to a `PieceLoader`. There is then no body. */
  isPiece = false;
  /** @internal What the deadlines of an unpacked hash count from. */
  deadlineOrigin = 0;
  /** @internal */
  readonly strings = new StringTable();
  /** @internal The score or deadline of each unpacked element, or the kind of each quicklist node. */
  readonly numbers = new NumberList();
  /** @internal Packed parts that are not already in the form that Redis 8.8 writes, in that form; others are empty. Or an array's texts. */
  readonly converted = new BytesList();
  /** @internal The raw ID of each node of a stream. */
  readonly masterIds = new BytesList();

  get partCount(): number {
    return this.strings.count;
  }

  /** Redis skips a key whose collection has no elements. */
  get isEmpty(): boolean {
    return this.length === 0 && this.typeName !== 'string' && this.typeName !== 'stream';
  }

  /** No container can hold a module's value, so it is only ever passed on as it is. */
  get isOpaque(): boolean {
    return this.typeName === 'module';
  }

  /** @internal Whether it is one string or listpack that a cell can hold as it is. */
  get isFlat(): boolean {
    if (this.partCount !== 1 || this.templateFields !== undefined) return false;
    return this.typeName === 'string' || (this.typeName !== 'stream' && this.partFormat(0) === 'listpack');
  }

  /** A part as it was stored, decompressed. */
  part(index: number, into = new Slice()): Slice {
    return this.strings.at(index, into);
  }

  partFormat(index: number): PartFormat {
    return this.type === RdbType.ListQuicklist && this.numbers.at(index) !== PACKED_NODE
      ? 'plain'
      : this.format;
  }

  isPartCompressed(index: number): boolean {
    return this.strings.isCompressed(index);
  }

  /** As `part`, but a ziplist, a zipmap or an old listpack comes as the listpack that Redis 8.8 would hold. */
  modernPart(index: number, into = new Slice()): Slice {
    const isConverted = index < this.converted.length && this.converted.at(index, into).length > 0;
    return isConverted ? into : this.strings.at(index, into);
  }

  /** A copy that shares no bytes with the reader. */
  clone(): StoredValue {
    const copy = new StoredValue();
    const body = this.body.toBytes();
    copy.reset(this.type, this.typeName, this.format);
    copy.length = this.length;
    copy.body.point(body, 0, body.length);
    copy.hasDeadlines = this.hasDeadlines;
    copy.templateFields = this.templateFields;
    copy.stream = this.stream;
    copy.array = this.array;
    copy.module = this.module;
    copy.strings.copyFrom(this.strings, body, this.body.start);
    copy.numbers.copyFrom(this.numbers);
    copy.converted.copyFrom(this.converted);
    copy.masterIds.copyFrom(this.masterIds);
    return copy;
  }

  /** @internal */
  reset(type: RdbType, typeName: StoredTypeName, format: PartFormat): void {
    this.type = type;
    this.typeName = typeName;
    this.format = format;
    this.hasDeadlines = this.isPiece = false;
    this.templateFields = this.stream = this.array = this.module = undefined;
    this.clearParts();
  }

  /** @internal */
  clearParts(): void {
    this.strings.clear();
    this.numbers.clear();
    this.converted.clear();
    this.masterIds.clear();
  }
}
