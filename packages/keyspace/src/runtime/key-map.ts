import type { Slice } from '@russet/bytes';
import type { Database } from '../data/database';

/** Sets of watchers or waiters by database and key, each in order of arrival. */
export class KeyMap<Member> {
  private readonly databases = new Map<Database, Map<string, Set<Member>>>();

  get isEmpty(): boolean {
    return this.databases.size === 0;
  }

  get keyCount(): number {
    return [...this.databases.values()].reduce((count, keys) => count + keys.size, 0);
  }

  get(database: Database, key: Slice): Set<Member> | undefined {
    return this.databases.get(database)?.get(key.latin1());
  }

  /** Keys have one byte per character. */
  keysOf(database: Database): ReadonlyMap<string, Set<Member>> {
    return this.databases.get(database) ?? new Map();
  }

  add(database: Database, key: string, member: Member): void {
    const keys = this.databases.get(database) ?? new Map<string, Set<Member>>();
    this.databases.set(database, keys.set(key, (keys.get(key) ?? new Set<Member>()).add(member)));
  }

  delete(database: Database, key: string, member: Member): void {
    const keys = this.databases.get(database);
    const members = keys?.get(key);
    members?.delete(member);
    if (members?.size === 0) keys?.delete(key);
    if (keys?.size === 0) this.databases.delete(database);
  }
}
