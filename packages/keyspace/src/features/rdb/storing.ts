import type { KeyAttributes } from '@russet/rdb';
import type { AccessTracker } from '../../data/access';
import type { Entry } from '../../data/entry';

type SavedAccess = Pick<KeyAttributes, 'idleSeconds' | 'frequency'>;

/** Of an idle time and a frequency, only the one that the eviction policy keeps is used. */
export function restoreAccess(access: AccessTracker, entry: Entry, saved: SavedAccess): void {
  const { idleSeconds, frequency } = saved;
  if (access.countsFrequency && frequency !== undefined) access.setFrequency(entry, frequency);
  else if (!access.countsFrequency && idleSeconds !== undefined) access.setIdleSeconds(entry, idleSeconds);
  else entry.access = access.initial;
}
