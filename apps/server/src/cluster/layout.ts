import { type Core, randomHex, SLOT_COUNT } from '@russet/keyspace/host';

const ID_BYTES = 20;

/** A server, as the cluster knows it. */
export class Member {
  readonly id = randomHex(ID_BYTES);

  constructor(
    readonly core: Core,
    readonly shard: Shard,
  ) {}

  get isPrimary(): boolean {
    return this.shard.primary === this;
  }

  get isUp(): boolean {
    return !this.core.isClosed;
  }
}

/** A primary and its replicas. */
export class Shard {
  readonly id = randomHex(ID_BYTES);
  readonly members: Member[];
  primary: Member;
  /** The slots whose keys it is sending away, each with the shard that gets them. */
  readonly exports = new Map<number, Shard>();
  /** Those whose keys it is getting, each with the shard that sends them. */
  readonly imports = new Map<number, Shard>();
  /** Where it has been told of another owner than the layout's, or of none. */
  readonly beliefs = new Map<number, Shard | undefined>();

  /** The first of `cores` is the primary. */
  constructor(
    cores: Core[],
    /** Redis's config epoch: of two claims to a slot, the one with the higher is the later. */
    public epoch: number,
  ) {
    this.members = cores.map((core) => new Member(core, this));
    [this.primary] = this.members;
  }

  get replicas(): Member[] {
    return this.members.filter((member) => !member.isPrimary);
  }

  settle(slot: number): void {
    this.exports.delete(slot);
    this.imports.delete(slot);
  }
}

/** A server's place in its cluster. */
export interface Place {
  layout: Layout;
  self: Member;
}

export interface SlotRange {
  first: number;
  last: number;
  shard: Shard;
}

/** Which server has which slot. All nodes of a cluster share one, so a claim to a slot reaches them at once. */
export class Layout {
  readonly shards: Shard[];
  readonly members: Member[];
  /** By slot: the shard that claimed it last, and has its keys. */
  readonly owners: Shard[];
  /** Until all nodes listen, their addresses are not known. */
  isForming = false;

  /** The slots are shared out as `redis-cli --cluster create` does it. */
  constructor(coresByShard: Core[][]) {
    const count = coresByShard.length;
    this.shards = coresByShard.map((cores, i) => new Shard(cores, count === 1 ? 0 : i + 1));
    this.members = this.shards.flatMap(({ members }) => members);
    this.owners = new Array(SLOT_COUNT);
    const boundary = (i: number) => Math.round((i * SLOT_COUNT) / count);
    for (const [i, shard] of this.shards.entries()) this.owners.fill(shard, boundary(i), boundary(i + 1));
  }

  get epoch(): number {
    return Math.max(...this.shards.map(({ epoch }) => epoch));
  }

  ownerSeenBy({ beliefs }: Shard, slot: number): Shard | undefined {
    return beliefs.has(slot) ? beliefs.get(slot) : this.owners[slot];
  }

  /** Changes what one shard takes to be so, until the slot is next assigned. */
  tell({ beliefs }: Shard, slot: number, owner: Shard | undefined): void {
    if (owner === this.owners[slot]) beliefs.delete(slot);
    else beliefs.set(slot, owner);
  }

  assign(slots: Iterable<number>, owner: Shard): void {
    let isGain = false;
    for (const slot of slots) {
      isGain ||= this.owners[slot] !== owner;
      this.owners[slot] = owner;
      for (const shard of this.shards) {
        shard.settle(slot);
        shard.beliefs.delete(slot);
      }
    }
    if (isGain) owner.epoch = this.epoch + 1;
  }

  promote(member: Member): void {
    member.shard.primary = member;
    member.shard.epoch = this.epoch + 1;
  }

  /** As a shard sees them, in the order of their slots. */
  ranges(viewer: Shard): SlotRange[] {
    const ranges: SlotRange[] = [];
    for (let slot = 0; slot < SLOT_COUNT; slot++) {
      const shard = this.ownerSeenBy(viewer, slot);
      if (shard === undefined) continue;
      const latest = ranges.at(-1);
      if (latest?.shard === shard && latest.last === slot - 1) latest.last = slot;
      else ranges.push({ first: slot, last: slot, shard });
    }
    return ranges;
  }
}
