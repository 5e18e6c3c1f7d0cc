import { Slice } from '@russet/bytes';
import type { Database } from '../data/database';

const MARKS = 512;
/** Keys tend to differ at their ends. */
const MARKED_BYTES = 8;

/** Sets of watchers or waiters by database and key, each in order of arrival. */
export class KeyMap<Member> {
  private readonly databases = new Map<Database, Map<string, Set<Member>>>();
  /** How many keys have each `markOf`. Every write asks about its key, and most are spared making a string. */
  private marks: Int32Array | undefined = undefined;

  get isEmpty(): boolean {
    return this.databases.size === 0;
  }

  get keyCount(): number {
    return [...this.databases.values()].reduce((count, keys) => count + keys.size, 0);
  }

  get(database: Database, key: Slice): Set<Member> | undefined {
    return this.marks?.[markOf(key)] ? this.databases.get(database)?.get(key.latin1()) : undefined;
  }

  /** Keys have one byte per character. */
  keysOf(database: Database): ReadonlyMap<string, Set<Member>> {
    return this.databases.get(database) ?? new Map();
  }

  add(database: Database, key: string, member: Member): void {
    const keys = this.databases.get(database) ?? new Map<string, Set<Member>>();
    if (!keys.has(key)) this.countMark(key, 1);
    this.databases.set(database, keys.set(key, (keys.get(key) ?? new Set<Member>()).add(member)));
  }

  delete(database: Database, key: string, member: Member): void {
    const keys = this.databases.get(database);
    const members = keys?.get(key);
    members?.delete(member);
    if (members?.size === 0 && keys?.delete(key)) this.countMark(key, -1);
    if (keys?.size === 0) this.databases.delete(database);
  }

  private countMark(key: string, change: number): void {
    this.marks ??= new Int32Array(MARKS);
    this.marks[markOf(Slice.fromLatin1(key.slice(-MARKED_BYTES)))] += change;
  }
}

function markOf({ bytes, start, end }: Slice): number {
  let mark = 0;
  for (let i = Math.max(start, end - MARKED_BYTES); i < end; i++) mark = (mark * 31 + bytes[i]) & (MARKS - 1);
  return mark;
}
