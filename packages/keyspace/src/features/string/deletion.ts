import type { Slice } from '@russet/bytes';
import type { ReadonlyEntry } from '../../data/entry';
import { EventClass } from '../../data/events';
import type { Client } from '../../runtime/client';

/** Deletes an open key, and sends the feed a plain DEL in place of the command. */
export function deleteInstead(client: Client, key: Slice, entry: ReadonlyEntry): void {
  client.db.remove(key, entry);
  client.db.changed(key, EventClass.Generic, 'del');
  if (client.core.feed.isActive) client.propagate('DEL', key);
}

/** For a value whose deadline has passed before it is stored: only the key's old value, if any, has to go. */
export function expireAtOnce(client: Client, key: Slice, old: ReadonlyEntry | undefined): void {
  client.core.stats.expiredKeys++;
  if (old !== undefined) deleteInstead(client, key, old);
}
