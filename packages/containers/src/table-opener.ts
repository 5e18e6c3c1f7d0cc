import type { Ref } from '@russet/bytes/internals';
import { Encoding, type LargeValue } from './cell';
import type { Context } from './context';
import { EntryTable, UNOPENED } from './dict/entry-table';
import { KEYS_ONLY } from './dict/header';
import { FieldTable } from './hash/field-table';
import { Skiplist } from './sorted-set/skiplist';

/** Opens the large hashes, sets and sorted sets that have no object of their own, each kind in one reused handle. */
export class TableOpener {
  private hash: FieldTable | undefined = undefined;
  private set: EntryTable | undefined = undefined;
  private sortedSet: Skiplist | undefined = undefined;

  constructor(private readonly context: Context) {}

  /** The value is valid until the next call, unless its table is kept. */
  open(encoding: Encoding, header: Ref): LargeValue {
    const { context } = this;
    if (encoding === Encoding.HashTable) {
      if (this.hash?.table.isKept !== false) this.hash = new FieldTable(new EntryTable(context, UNOPENED));
      this.hash.table.open(header);
      return this.hash;
    }
    if (encoding === Encoding.SetTable) {
      if (this.set?.isKept !== false) this.set = new EntryTable(context, UNOPENED, KEYS_ONLY);
      this.set.open(header);
      return this.set;
    }
    if (this.sortedSet?.table.isKept !== false) this.sortedSet = new Skiplist(context, UNOPENED);
    this.sortedSet.table.open(header);
    return this.sortedSet;
  }
}
