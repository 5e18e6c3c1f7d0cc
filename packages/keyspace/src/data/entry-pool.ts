import type { Ref } from '@russet/bytes/internals';
import { Entry } from './entry';
import type { KeyTable } from './key-table';

const POOL_SIZE = 32;

/** Hands out entries as a stack, which the dispatcher unwinds after each command. Past its size it makes new ones. */
export class EntryPool {
  private used = 0;
  private readonly entries: Entry[] = [];

  open(table: KeyTable, ref: Ref): Entry {
    if (this.used === POOL_SIZE) return new Entry(table).open(table, ref);
    if (this.used === this.entries.length) this.entries.push(new Entry(table));
    return this.entries[this.used++].open(table, ref);
  }

  mark(): number {
    return this.used;
  }

  /** The entries opened since `mark` may be used for other keys. */
  unwind(mark: number): void {
    this.used = mark;
  }

  /** Lets go of the pages that idle entries still point at. Only between commands. */
  clear(): void {
    this.entries.length = 0;
    this.used = 0;
  }
}
