import { type BytesLike, type Ref, Slice } from '@russet/bytes/internals';
import { Context } from '../context';
import { type DictDescription, describeDict } from './describe';
import { readKey, readValue } from './entry';
import { EntryTable } from './entry-table';
import { type HashFunction, hashBytes } from './hash-function';
import { WITH_VALUES } from './header';

export interface DictOptions {
  seed?: number;
  hash?: HashFunction;
}

/** A map from bytes to bytes that lives outside the JavaScript heap. What it returns are copies. */
export class Dict {
  private readonly table: EntryTable;
  private readonly slice = new Slice();

  constructor({ seed, hash = hashBytes }: DictOptions = {}) {
    this.table = new EntryTable(new Context({ seed }), 0, { ...WITH_VALUES, hash });
  }

  get size(): number {
    return this.table.size;
  }

  has(key: BytesLike): boolean {
    return this.table.find(Slice.from(key)) !== 0;
  }

  get(key: BytesLike): Uint8Array | undefined {
    const entry = this.table.find(Slice.from(key));
    return entry === 0 ? undefined : this.valueOfEntry(entry).toBytes();
  }

  set(key: BytesLike, value: BytesLike): this {
    const { table } = this;
    const name = Slice.from(key);
    const source = Slice.from(value);
    const hash = table.hash(name);
    const found = table.find(name, hash);
    const entry =
      found === 0 ? table.insert(name, source.length, hash) : table.resizeValue(found, source.length);
    const { bytes, start } = this.valueOfEntry(entry);
    source.copyTo(bytes, start);
    return this;
  }

  delete(key: BytesLike): boolean {
    const entry = this.table.find(Slice.from(key));
    if (entry !== 0) this.table.remove(entry);
    return entry !== 0;
  }

  randomKey(): Uint8Array | undefined {
    return this.size === 0 ? undefined : this.keyOf(this.table.randomEntry());
  }

  /** One step of a walk that starts and ends at cursor 0, and survives changes between steps. */
  scan(cursor: number): { cursor: number; keys: Uint8Array[] } {
    const keys: Uint8Array[] = [];
    return { cursor: this.table.scan(cursor, (entry) => keys.push(this.keyOf(entry))), keys };
  }

  /** The pairs as they were when the iteration began. */
  [Symbol.iterator](): Iterator<[key: Uint8Array, value: Uint8Array]> {
    const pairOf = (entry: Ref): [Uint8Array, Uint8Array] => [
      this.keyOf(entry),
      this.valueOfEntry(entry).toBytes(),
    ];
    return Array.from(this.table.entries(), pairOf).values();
  }

  memoryUsage(): number {
    return this.table.memoryUsage();
  }

  describe(from?: number, count?: number): DictDescription {
    return describeDict(this.table, from, count);
  }

  check(): void {
    this.table.check();
    this.table.heap.check();
  }

  private keyOf(entry: Ref): Uint8Array {
    return readKey(this.table.heap, entry, this.slice).toBytes();
  }

  private valueOfEntry(entry: Ref): Slice {
    return readValue(this.table.heap, entry, this.slice);
  }
}
