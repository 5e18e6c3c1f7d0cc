import { type Int64, parseInt64 } from '../int64';
import { invariant, requireWhole } from '../invariant';
import { Sds } from '../sds';
import { type BytesLike, Slice } from '../slice';
import { describeListpack, type ListpackDescription } from './describe';
import {
  ListpackReader,
  listpackCount,
  listpackEnd,
  listpackFind,
  listpackFirst,
  listpackNext,
  listpackSeek,
} from './read';
import { isCanonicalListpack, validateListpack } from './validate';
import { listpackAppend, listpackDelete, listpackInit, listpackInsert, listpackReplace } from './write';

type Input = BytesLike | number | bigint;

function textOf(value: Input): Slice {
  return Slice.from(typeof value === 'number' || typeof value === 'bigint' ? String(value) : value);
}

/** A list of strings and integers in one run of bytes. Negative indexes count from the end. */
export class Listpack implements Iterable<Slice> {
  private readonly data = new Sds();
  private readonly reader = new ListpackReader();

  constructor(values: Iterable<Input> = []) {
    listpackInit(this.data);
    for (const value of values) this.push(value);
  }

  /** Copies untrusted bytes, or throws `CorruptDataError`. */
  static fromBytes(bytes: Uint8Array): Listpack {
    const listpack = new Listpack();
    listpack.data.write(0, validateListpack(bytes));
    return listpack;
  }

  get length(): number {
    return listpackCount(this.data.bytes, 0);
  }

  /** A copy of an element, as text. */
  at(index: number): Slice | undefined {
    const position = this.seek(index);
    return position < 0 ? undefined : this.reader.read(this.data.bytes, 0, position).clone();
  }

  /** An element, if it is stored as an integer. */
  integerAt(index: number): Int64 | undefined {
    const text = this.at(index);
    return text && parseInt64(text);
  }

  indexOf(value: Input): number {
    const { bytes } = this.data;
    const first = listpackFirst(bytes, 0);
    const found = listpackFind(bytes, 0, first, textOf(value), 1);
    if (found < 0) return -1;
    let index = 0;
    for (let position = first; position !== found; position = listpackNext(bytes, 0, position)) index++;
    return index;
  }

  push(value: Input): this {
    listpackAppend(this.data, textOf(value));
    return this;
  }

  /** Inserts before `index`, which may be the length. */
  insert(index: number, value: Input): this {
    const position = index === this.length ? listpackEnd(this.data.bytes, 0) : this.positionOf(index);
    listpackInsert(this.data, position, textOf(value));
    return this;
  }

  set(index: number, value: Input): this {
    listpackReplace(this.data, this.positionOf(index), textOf(value));
    return this;
  }

  delete(index: number, count = 1): this {
    listpackDelete(this.data, this.positionOf(index), requireWhole(count, 'count', 0));
    return this;
  }

  /** Copies of the elements as they were when the iteration began. */
  *[Symbol.iterator](): Iterator<Slice> {
    const bytes = this.toBytes();
    const reader = new ListpackReader();
    for (let position = listpackFirst(bytes, 0); position >= 0; position = reader.next) {
      yield reader.read(bytes, 0, position).clone();
    }
  }

  /** The elements read as UTF-8. */
  toStrings(): string[] {
    return Array.from(this, String);
  }

  toBytes(): Uint8Array {
    return this.data.view().slice();
  }

  describe(): ListpackDescription {
    return describeListpack(this.data.bytes);
  }

  check(): void {
    checkListpack(this.data);
  }

  private seek(index: number): number {
    return Number.isInteger(index) ? listpackSeek(this.data.bytes, 0, index) : -1;
  }

  private positionOf(index: number): number {
    const position = this.seek(index);
    if (position < 0) throw new RangeError(`no index ${index} in a listpack of ${this.length} elements`);
    return position;
  }
}

/** For the `check()` of whatever holds a listpack. */
export function checkListpack({ bytes, start, end }: Pick<Slice, 'bytes' | 'start' | 'end'>): void {
  invariant(
    isCanonicalListpack(bytes, start, end),
    'a listpack is well formed, with each element in its shortest encoding',
  );
}
