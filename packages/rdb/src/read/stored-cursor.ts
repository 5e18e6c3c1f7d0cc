import {
  INT64_TEXT_LENGTH,
  intsetGet,
  ListpackReader,
  type ListpackValue,
  listpackFirst,
  listpackNext,
  parseDoubleLoosely,
  Slice,
  writeDecimal,
} from '@russet/bytes/internals';
import { NO_DEADLINE } from '@russet/containers';
import { corrupt } from '../errors';
import { StoredValue } from './stored-value';

/** Walks a stored list, set, sorted set or hash, whatever its form. Its slices are valid until the next step. */
export class StoredCursor {
  /** The element, member or field. */
  member = new Slice();
  /** Of a hash's field. */
  value = new Slice();
  deadline = NO_DEADLINE;
  /** Of a sorted set's member. */
  score = 0;

  private source = new StoredValue();
  private index = 0;
  private nextPart = 0;
  /** Of the next element in `listpack`, or -1 when a part must be opened. */
  private position = -1;
  private readonly listpack = new Slice();
  private readonly memberReader = new ListpackReader();
  private readonly valueReader = new ListpackReader();
  private readonly numberReader = new ListpackReader();
  private readonly ownMember = new Slice();
  private readonly ownValue = new Slice();
  private readonly digits = new Uint8Array(INT64_TEXT_LENGTH);

  /** Moves before the first element. */
  open(source: StoredValue): this {
    this.source = source;
    this.index = 0;
    this.nextPart = 0;
    this.position = -1;
    this.deadline = NO_DEADLINE;
    if (source.templateFields !== undefined && source.format === 'listpack') this.skipTemplateId();
    return this;
  }

  next(): boolean {
    const { source, index } = this;
    if (index === source.length) return false;
    if (source.format === 'intset') this.member = this.readIntset();
    else this.member = source.templateFields?.[index] ?? this.readText(this.memberReader, this.ownMember);
    if (source.typeName === 'hash') {
      this.value = this.readText(this.valueReader, this.ownValue);
      if (source.hasDeadlines) this.deadline = this.readDeadline();
    } else if (source.typeName === 'zset') {
      this.score = this.readScore();
    }
    this.index++;
    return true;
  }

  private skipTemplateId(): void {
    const { bytes, start } = this.source.modernPart(this.nextPart++, this.listpack);
    this.position = listpackNext(bytes, start, listpackFirst(bytes, start));
  }

  private readText(reader: ListpackReader, plain: Slice): Slice {
    const { source, listpack } = this;
    while (this.position < 0) {
      const part = this.nextPart++;
      if (source.partFormat(part) === 'plain') return source.part(part, plain);
      source.modernPart(part, listpack);
      this.position = listpackFirst(listpack.bytes, listpack.start);
    }
    const text = reader.read(listpack.bytes, listpack.start, this.position);
    this.position = reader.next;
    return text;
  }

  private readIntset(): Slice {
    const { bytes, start } = this.source.part(0, this.ownMember);
    const end = writeDecimal(this.digits, 0, intsetGet(bytes, start, this.index));
    return this.ownMember.point(this.digits, 0, end);
  }

  private readNumber(): ListpackValue {
    if (this.source.format === 'plain') return this.source.numbers.at(this.index);
    const value = this.numberReader.value(this.listpack.bytes, this.listpack.start, this.position);
    this.position = this.numberReader.next;
    return value;
  }

  private readScore(): number {
    const stored = this.readNumber();
    return typeof stored === 'object' ? (parseDoubleLoosely(stored) ?? Number.NaN) : Number(stored);
  }

  private readDeadline(): number {
    const stored = this.readNumber();
    return typeof stored === 'object'
      ? corrupt('a deadline is not an integer')
      : Number(stored) || NO_DEADLINE;
  }
}
