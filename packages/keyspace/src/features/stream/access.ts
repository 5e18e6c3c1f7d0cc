import type { Slice } from '@russet/bytes';
import { type ReadonlyStream, STREAM, type Stream } from '@russet/containers/internals';
import { quoted } from '../../arguments';
import type { Database } from '../../data/database';
import { EventClass } from '../../data/events';
import { CommandError, NO_SUCH_KEY } from '../../errors';

export function readStream(db: Database, key: Slice): ReadonlyStream | undefined {
  return db.read(key)?.as(STREAM).stream;
}

export function writeStream(db: Database, key: Slice): Stream | undefined {
  return db.write(key)?.as(STREAM).stream;
}

/** For commands that may change a group, yet count as reads in the keyspace statistics. */
export function consumeStream(db: Database, key: Slice): Stream | undefined {
  const entry = db.read(key);
  return entry && db.writable(entry).as(STREAM).stream;
}

export function existing<Opened extends ReadonlyStream>(stream: Opened | undefined): Opened {
  if (stream === undefined) throw NO_SUCH_KEY;
  return stream;
}

/** Reports a change to anything but the entries. As in Redis, WATCH and tracking do not see it. */
export function changedQuietly(db: Database, key: Slice, event?: string): void {
  db.core.countChanges();
  if (event !== undefined) db.notify(key, EventClass.Stream, event);
}

/** A stream, whose groups may be changed only if it may be. */
interface HasGroups<Group> {
  group(name: Slice): Group | undefined;
}

/** For commands that do not say whether it was the key or the group that was missing. */
export function requireGroup<Group>(
  stream: HasGroups<Group> | undefined,
  key: Slice,
  name: Slice,
  context = '',
): Group {
  const group = stream?.group(name);
  if (group !== undefined) return group;
  throw new CommandError(
    `NOGROUP No such key '${quoted(key)}' or consumer group '${quoted(name)}'${context}`,
  );
}

/** For the subcommands whose arguments open with a key and a group. */
export function groupOfSubcommand<Group>(stream: HasGroups<Group>, [, , key, name]: Slice[]): Group {
  const group = stream.group(name);
  if (group !== undefined) return group;
  throw new CommandError(`NOGROUP No such consumer group '${quoted(name)}' for key name '${quoted(key)}'`);
}
