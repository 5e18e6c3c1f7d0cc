import type { ClusterNode, ClusterOptions, NodeRole, RedisOptions } from 'ioredis';
import { RealRedis } from './real';
import { redirect } from './redirect';

export class Redis extends RealRedis {
  static override createClient(...args: unknown[]): Redis {
    return new Redis(...(args as []));
  }

  // ioredis names its own class here.
  override duplicate(override?: object): never {
    return new Redis({ ...this.options, ...override } as never) as never;
  }
}

redirect(Redis);

/** A cluster whose one node has every slot: the engine of the first startup node. */
export class Cluster extends Redis {
  constructor(
    private readonly startupNodes: ClusterNode[],
    private readonly clusterOptions: ClusterOptions = {},
  ) {
    if (!Array.isArray(startupNodes) || startupNodes.length === 0)
      throw new Error('`startupNodes` should contain at least one node.');
    const { redisOptions, keyPrefix, lazyConnect, enableOfflineQueue, scripts } = clusterOptions;
    const own: RedisOptions = { keyPrefix, lazyConnect, enableOfflineQueue, scripts };
    // Of ioredis's three arguments, the first to give an option wins.
    super(...([startupNodes[0], own, redisOptions] as unknown as []));
  }

  nodes(role: NodeRole = 'all'): Redis[] {
    if (!['all', 'master', 'slave'].includes(role))
      throw new Error(`Invalid role "${role}". Expected "all", "master" or "slave"`);
    return role === 'slave' ? [] : [this];
  }

  refreshSlotsCache(done?: (error?: Error) => void): void {
    done?.();
  }

  /** BullMQ passes options alone to what is not marked `isCluster`. */
  override duplicate(nodes?: object, override?: ClusterOptions): never {
    if (!Array.isArray(nodes) && nodes !== undefined) return super.duplicate(nodes);
    const { redisOptions, ...options } = { ...this.clusterOptions, ...override };
    return new Cluster(nodes?.length ? nodes : this.startupNodes, {
      ...options,
      redisOptions: { ...redisOptions, data: undefined } as RedisOptions,
    }) as never;
  }
}
