import { Slice } from '@russet/bytes';
import { type Clock, checkOptions, SLOT_COUNT, slotOf } from '@russet/keyspace/host';
import { port } from '../network/listeners';
import { tlsPort } from '../network/tls';
import type { RussetServer } from '../server';
import { listeningHost } from './addresses';
import { failOver } from './failover';
import { keysIn } from './keys';
import type { Layout, Member, Shard } from './layout';
import { untilReplicated } from './links';
import { beginMove, completeMove } from './slot-moves';
import { betweenCommands } from './waiting';

/** A slot's number, or any key in it. */
export type SlotOrKey = number | string | Uint8Array;

export interface NodeAddress {
  host: string;
  port: number;
}

export interface MoveOptions {
  /** A node of the shard that gets the slot. The default is the next shard. */
  to?: RussetServer;
}

export interface HeldMoveOptions extends MoveOptions {
  /** The keys to move now. The default is the first half in byte order, rounded up. */
  keys?: readonly (string | Uint8Array)[];
}

/** A slot whose keys are divided between two shards. */
export interface HeldMove {
  /** Moves the other keys, and gives the slot to its new shard. */
  finish(): Promise<void>;
}

/** Servers in this process that act as one Redis Cluster. */
export class RussetCluster implements AsyncDisposable {
  /** In an order that never changes. The first primaries lead, one for each shard. */
  readonly nodes: readonly RussetServer[];
  private readonly layout: Layout;
  private readonly members = new Map<RussetServer, Member>();
  private isClosed = false;

  /** @internal */
  constructor(layout: Layout, nodes: RussetServer[]) {
    this.layout = layout;
    this.nodes = nodes;
    for (const node of nodes)
      this.members.set(node, layout.members.find(({ core }) => core === node.engine.core) as Member);
  }

  /** The present primaries, one for each shard. */
  get primaries(): RussetServer[] {
    return this.layout.shards.map(({ primary }) => this.serverOf(primary));
  }

  /** Where the nodes listen, as ioredis's `Cluster` takes it. */
  get addresses(): NodeAddress[] {
    return this.addressesBy(port);
  }

  /** Where they listen for TLS, if they do. */
  get tlsAddresses(): NodeAddress[] {
    return this.addressesBy(tlsPort).filter((address) => address.port !== 0);
  }

  /** The time of every node. */
  get clock(): Clock {
    return this.nodes[0].engine.clock;
  }

  slotOf(key: string | Uint8Array): number {
    return slotOf(keyFrom(key));
  }

  /** The primary that has a slot. While a move is held, that is still the one that it leaves. */
  primaryOf(slotOrKey: SlotOrKey): RussetServer {
    return this.serverOf(this.layout.owners[slotFrom(slotOrKey)].primary);
  }

  /** The replicas of that primary, less those that have been closed. */
  replicasOf(slotOrKey: SlotOrKey): RussetServer[] {
    return openReplicas(this.layout.owners[slotFrom(slotOrKey)]).map((replica) => this.serverOf(replica));
  }

  /** Gives a slot and its keys to another shard, at once. The old one then answers MOVED. */
  async moveSlot(slotOrKey: SlotOrKey, options: MoveOptions = {}): Promise<void> {
    checkOptions(options, { caller: 'moveSlot', names: ['to'] });
    const slot = slotFrom(slotOrKey);
    await this.change(() => {
      const shards = this.shardsOfMove(slot, options.to);
      completeMove(this.layout, slot, shards[1]);
      return shards;
    });
  }

  /** Moves some keys of a slot and stops, so that clients meet ASK and TRYAGAIN until the move is finished. */
  async beginMove(slotOrKey: SlotOrKey, options: HeldMoveOptions = {}): Promise<HeldMove> {
    checkOptions(options, { caller: 'beginMove', names: ['to', 'keys'] });
    const { to, keys } = options;
    const { layout } = this;
    const slot = slotFrom(slotOrKey);
    const chosen = keys?.map(keyFrom);
    const stray = chosen?.find((key) => slotOf(key) !== slot);
    if (stray !== undefined)
      throw new RangeError(`The key '${stray}' is in slot ${slotOf(stray)}, not ${slot}`);
    const shards = await this.change(() => {
      const [source, target] = this.shardsOfMove(slot, to);
      beginMove(layout, slot, target, chosen ?? halfOfKeys(source, slot));
      return [source, target];
    });
    let isFinished = false;
    const finish = () => {
      if (!isFinished) completeMove(layout, slot, shards[1]);
      isFinished = true;
      return shards;
    };
    return { finish: async () => void (await this.change(finish)) };
  }

  /**
   * Makes a replica the primary of its shard, and returns it. No write is lost. The shard is named by a slot, a key
   * or a node; a replica that is named is the one promoted. The old primary becomes a replica, unless it is closed.
   */
  async failover(shard: SlotOrKey | RussetServer): Promise<RussetServer> {
    const isNode = typeof shard === 'object' && !ArrayBuffer.isView(shard);
    const named = this.memberOf(isNode ? shard : this.primaryOf(shard));
    let heir = named;
    await this.change(() => {
      if (named.isPrimary) [heir] = openReplicas(named.shard);
      if (heir === undefined)
        throw new Error('The shard has no open replica: use startCluster({ replicas: 1 })');
      if (!heir.isUp) throw new Error('That replica has been closed');
      failOver(this.layout, heir);
      return [heir.shard];
    });
    return this.serverOf(heir);
  }

  /** Resolves once the replicas have every write made so far. */
  replicated(): Promise<void> {
    return untilReplicated(this.layout.shards);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all(this.nodes.map((node) => node.close()));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** `step` returns the shards that it has changed, whose replicas are then waited for. */
  private async change(step: () => Shard[]): Promise<Shard[]> {
    const shards = await betweenCommands(this.layout.shards, () => {
      if (this.isClosed) throw new Error('The cluster is closed');
      return step();
    });
    await untilReplicated(shards);
    return shards;
  }

  private shardsOfMove(slot: number, to: RussetServer | undefined): [source: Shard, target: Shard] {
    const { shards, owners } = this.layout;
    if (shards.some(({ exports, imports }) => exports.has(slot) || imports.has(slot)))
      throw new Error(`A move of slot ${slot} is being held; finish() it first`);
    if (shards.length === 1) throw new Error('A cluster of one shard has nowhere to move a slot to');
    const source = owners[slot];
    const target =
      to === undefined ? shards[(shards.indexOf(source) + 1) % shards.length] : this.memberOf(to).shard;
    if (target === source) throw new Error(`That node's shard has slot ${slot} already`);
    return [source, target];
  }

  private memberOf(node: RussetServer): Member {
    const member = this.members.get(node);
    if (member === undefined) throw new TypeError("Expected one of this cluster's nodes");
    return member;
  }

  private serverOf({ core }: Member): RussetServer {
    return this.nodes.find(({ engine }) => engine.core === core) as RussetServer;
  }

  private addressesBy(setting: typeof port): NodeAddress[] {
    return this.nodes.map(({ engine: { core } }) => ({
      host: listeningHost(core),
      port: core.config.get(setting),
    }));
  }
}

function keyFrom(key: string | Uint8Array): Slice {
  if (typeof key !== 'string' && !ArrayBuffer.isView(key))
    throw new TypeError(
      `Expected a key, as a string or a Uint8Array, not ${key === null ? 'null' : typeof key}`,
    );
  return Slice.from(key);
}

function slotFrom(slotOrKey: SlotOrKey): number {
  if (typeof slotOrKey !== 'number') return slotOf(keyFrom(slotOrKey));
  if (Number.isInteger(slotOrKey) && slotOrKey >= 0 && slotOrKey < SLOT_COUNT) return slotOrKey;
  throw new RangeError(`A slot is an integer from 0 to ${SLOT_COUNT - 1}, not ${slotOrKey}`);
}

function openReplicas({ replicas }: Shard): Member[] {
  return replicas.filter(({ isUp }) => isUp);
}

function halfOfKeys({ primary }: Shard, slot: number): Slice[] {
  const keys = keysIn(primary.core, (each) => each === slot).sort((a, b) => a.compare(b));
  return keys.slice(0, Math.ceil(keys.length / 2));
}
