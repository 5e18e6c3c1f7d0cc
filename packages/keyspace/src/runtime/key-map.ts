import type { Slice } from '@russet/bytes';
import type { Database } from '../data/database';

const MARKS = 512;
/** Keys tend to differ at their ends. */
const MARKED_BYTES = 8;

/** Sets of watchers or waiters by database and key, each in order of arrival. */
export class KeyMap<Member> {
  private readonly databases = new Map<Database, Map<string, Set<Member>>>();
  /** How many keys have each `markOf`. Every write asks about its key, and most are spared making a string. */
  private marks: Int32Array | undefined = undefined;

  keyCount = 0;

  get isEmpty(): boolean {
    return this.keyCount === 0;
  }

  get(database: Database, key: Slice): Set<Member> | undefined {
    return this.marks?.[markOf(key)] ? this.databases.get(database)?.get(key.latin1()) : undefined;
  }

  /** Keys have one byte per character. */
  keysOf(database: Database): ReadonlyMap<string, Set<Member>> {
    return this.databases.get(database) ?? new Map();
  }

  add(database: Database, key: string, member: Member): void {
    let keys = this.databases.get(database);
    if (keys === undefined) {
      keys = new Map();
      this.databases.set(database, keys);
    }
    const members = keys.get(key);
    if (members !== undefined) {
      members.add(member);
      return;
    }
    keys.set(key, new Set<Member>().add(member));
    this.countKey(key, 1);
  }

  delete(database: Database, key: string, member: Member): void {
    const keys = this.databases.get(database);
    const members = keys?.get(key);
    if (members?.delete(member) && members.size === 0 && keys?.delete(key)) this.countKey(key, -1);
  }

  private countKey(key: string, change: number): void {
    let mark = 0;
    for (let i = Math.max(0, key.length - MARKED_BYTES); i < key.length; i++)
      mark = marked(mark, key.charCodeAt(i));
    this.marks ??= new Int32Array(MARKS);
    this.marks[mark] += change;
    this.keyCount += change;
  }
}

function marked(mark: number, byte: number): number {
  return (mark * 31 + byte) & (MARKS - 1);
}

function markOf({ bytes, start, end }: Slice): number {
  let mark = 0;
  for (let i = Math.max(start, end - MARKED_BYTES); i < end; i++) mark = marked(mark, bytes[i]);
  return mark;
}
