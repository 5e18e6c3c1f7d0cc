import { realTimers } from '@russet/keyspace/host';
import type { Shard } from './layout';

const POLL_MS = 1;

/** In real time, whatever has been done to the clock or the timers. */
export function pause(): Promise<void> {
  return realTimers.sleep(POLL_MS);
}

/** Makes a change once no node of these shards is in the middle of a command, such as a slow script. */
export async function betweenCommands<Result>(shards: Shard[], change: () => Result): Promise<Result> {
  const members = shards.flatMap(({ members }) => members);
  while (members.some(({ core, isUp }) => isUp && core.depth > 0)) await pause();
  return change();
}
