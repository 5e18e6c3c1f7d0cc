// Compiled, never run. A change that got past `db.write` would corrupt a running snapshot.
import type { Slice } from '@russet/bytes';
import { HASH, LIST, SET, SORTED_SET, STREAM } from '@russet/containers/internals';
import type { Database } from '@russet/keyspace/host';

type Opened<Way extends 'read' | 'find' | 'peek'> = NonNullable<ReturnType<Database[Way]>>;

// An intersection has whatever any of the three has. Each refusal has a twin that compiles, so none is a misspelling.
declare const read: Opened<'read'> & Opened<'find'> & Opened<'peek'>;
declare const db: Database;
declare const key: Slice;
const written = db.writable(read);

export function string() {
  read.string();
  written.resize(1);
  // @ts-expect-error
  read.resize(1);
  written.preserveBytes(0, 1);
  // @ts-expect-error
  read.preserveBytes(0, 1);
  written.end = 0;
  // @ts-expect-error
  read.end = 0;
  written.storeDeadline(1);
  // @ts-expect-error
  read.storeDeadline(1);
}

export function hash() {
  read.as(HASH).has(key);
  written.as(HASH).set(key, key);
  // @ts-expect-error
  read.as(HASH).set(key, key);
  written.as(HASH).cell.resize(0);
  // @ts-expect-error
  read.as(HASH).cell.resize(0);
}

export function list() {
  read.as(LIST).length;
  written.as(LIST).add;
  // @ts-expect-error
  read.as(LIST).add;
}

export function set() {
  read.as(SET).has(key);
  written.as(SET).add(key);
  // @ts-expect-error
  read.as(SET).add(key);
}

export function sortedSet() {
  read.as(SORTED_SET).score(key);
  written.as(SORTED_SET).add(key, 1);
  // @ts-expect-error
  read.as(SORTED_SET).add(key, 1);
  written.as(SORTED_SET).ranking.removeRanks;
  // @ts-expect-error
  read.as(SORTED_SET).ranking.removeRanks;
}

export function stream() {
  read.as(STREAM).stream.length;
  written.as(STREAM).stream.append;
  // @ts-expect-error
  read.as(STREAM).stream.append;
  written.as(STREAM).stream.groups[0].entriesRead = 0;
  // @ts-expect-error
  read.as(STREAM).stream.groups[0].entriesRead = 0;
}
