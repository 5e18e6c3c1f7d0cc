import { Client, FeedTarget, Session } from '@russet/keyspace/host';
import { expect } from 'vitest';

/** From now on one engine runs what another sends to its replicas, with no socket between them. */
export function feedTo(follower, primary) {
  const link = new Session(new Client(follower.core, 'primary'));
  const replay = (unit) => {
    link.receive(unit.toBytes(), 0, unit.length);
    while (link.run());
    link.client.reply.clear();
  };
  primary.core.feed.subscribe(FeedTarget.Replicas, replay, expect.unreachable);
}
