import type { Slice } from '@russet/bytes';
import { type Client, ConfigError, type Core, failure, PubSub, Shards, Stage } from '@russet/keyspace/host';
import { Role, replicaOf } from '../replication/role';
import { Layout, type Member, type Place } from './layout';
import { Router } from './router';
import { isEnabled } from './settings';

const DISABLED = failure('This instance has cluster support disabled');

/** What makes a server a node of a cluster. */
class ClusterNode implements Place {
  readonly router = new Router(this);

  constructor(
    readonly layout: Layout,
    readonly self: Member,
  ) {
    const { core } = self;
    if (core.config.get(replicaOf) !== undefined)
      throw new ConfigError('replicaof', 'it is not allowed in cluster mode');
    core.config.change([['databases', '1']]);
    core.demands.set(this, { isCluster: true });
    core.admission.set(Stage.Cluster, this.router.check);
    core.use(Shards).others = () =>
      layout.members
        .filter((each) => each.isPrimary && each.isUp && each.shard !== self.shard)
        .map(({ core }) => core);
    core.hooks.published.listen(this.relay);
    core.hooks.closed.listen(() => {
      // Its port is free now, and whichever server takes it next is not this shard's primary.
      if (self.isPrimary) for (const replica of self.shard.replicas) replica.core.peek(Role)?.giveUpLink();
    });
  }

  /** A channel's messages reach every node, and a shard channel's the nodes of its shard. */
  private readonly relay = (channel: Slice, message: Slice, isShardChannel: boolean): void => {
    const { layout, self } = this;
    for (const member of isShardChannel ? self.shard.members : layout.members) {
      const pubsub = member === self ? undefined : member.core.peek(PubSub);
      if (isShardChannel) pubsub?.publishToShard(channel, message);
      else pubsub?.publish(channel, message);
    }
  };
}

class Membership {
  node: ClusterNode | undefined = undefined;
}

/** Makes one cluster of servers that are configured and have no data yet. */
export function formCluster(coresByShard: Core[][]): Layout {
  const layout = new Layout(coresByShard);
  for (const member of layout.members) member.core.use(Membership).node = new ClusterNode(layout, member);
  return layout;
}

/** With `cluster-enabled`, a server that has joined no other cluster is one by itself. */
export function formClusterIfEnabled(core: Core): void {
  if (core.config.get(isEnabled) && !core.isCluster) formCluster([[core]]);
}

/** The node that a client is connected to. Throws `CommandError` outside a cluster. */
export function nodeOf({ core }: Client): ClusterNode {
  const node = core.peek(Membership)?.node;
  if (node === undefined) throw DISABLED;
  return node;
}
