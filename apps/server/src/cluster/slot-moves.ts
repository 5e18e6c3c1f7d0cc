// Each step runs at once, between the commands of both primaries, so no client sees a key twice or not at all.

import type { Slice } from '@russet/bytes';
import { endShardSubscriptions, redirectBlocked } from './evacuation';
import { copyKeys, deleteKeys, keysIn } from './keys';
import type { Layout, Shard } from './layout';

/** Moves some of a slot's keys, and leaves the slot migrating at its owner and importing at `target`. */
export function beginMove(layout: Layout, slot: number, target: Shard, keys: Slice[]): void {
  const source = layout.owners[slot];
  transfer(source, target, keys, () => {
    source.exports.set(slot, target);
    target.imports.set(slot, source);
  });
}

/** Moves whatever keys the slot's owner still has, and then the slot. */
export function completeMove(layout: Layout, slot: number, target: Shard): void {
  const source = layout.owners[slot];
  // A client may have finished a held move by hand.
  const keys = source === target ? [] : keysIn(source.primary.core, (each) => each === slot);
  transfer(source, target, keys, () => handOver(layout, new Set([slot]), target));
}

/** Gives slots to `target`, and sends there the clients that wait for them elsewhere. */
export function handOver(layout: Layout, slots: ReadonlySet<number>, target: Shard): void {
  layout.assign(slots, target);
  for (const member of layout.members) {
    if (member.shard === target) continue;
    redirectBlocked(member, slots, target.primary);
    endShardSubscriptions(member, slots);
  }
}

/** Clients that the keys' leaving or coming wakes must find the new routes in place. */
function transfer(source: Shard, target: Shard, keys: Slice[], reroute: () => void): void {
  const [from, to] = [source, target].map(({ primary }) => {
    if (!primary.isUp) throw new Error('A primary of this move has been closed; fail its shard over first');
    return primary.core;
  });
  copyKeys(from, to, keys);
  reroute();
  deleteKeys(from, keys);
  from.blocking.serveReady();
  to.blocking.serveReady();
}
