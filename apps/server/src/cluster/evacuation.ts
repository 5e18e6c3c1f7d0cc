// What becomes of the clients that wait on a node for something that it no longer serves.

import { Slice } from '@russet/bytes';
import { PubSub, slotOf } from '@russet/keyspace/host';
import type { Member } from './layout';
import { errorOf, NO_SLOT } from './routes';

/** Answers those who are blocked on a key of these slots with MOVED. */
export function redirectBlocked({ core }: Member, slots: ReadonlySet<number>, to: Member): void {
  for (const client of core.clients.values()) {
    const key = client.waiter?.keys[0];
    const slot = key === undefined ? NO_SLOT : slotOf(Slice.fromLatin1(key));
    if (slots.has(slot))
      core.blocking.interrupt(client, errorOf({ code: 'MOVED', slot, to }, client).message);
  }
}

/** Ends the subscriptions to the shard channels of some slots, or of all. Clients take that as the cue to find the new node. */
export function endShardSubscriptions({ core }: Member, slots?: ReadonlySet<number>): void {
  const pubsub = core.peek(PubSub);
  if (pubsub === undefined) return;
  for (const [channel, { name, clients }] of pubsub.shard.topics) {
    if (slots !== undefined && !slots.has(slotOf(name))) continue;
    for (const client of clients) {
      pubsub.unsubscribe(client, 'shard', channel);
      const push = client.pushWriter();
      push.push(3);
      push.text('sunsubscribe');
      push.text(channel);
      push.integer(pubsub.shard.of(client).size);
    }
  }
}
