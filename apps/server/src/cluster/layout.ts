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

/** Which server has which slot. All nodes of a cluster share one, so there is nothing to agree on. */
export class Layout {
  readonly shards: Shard[];
  readonly members: Member[];
  /** By slot. */
  readonly owners: Shard[];
  /** The slots whose keys are on their way to another shard. */
  readonly moves = new Map<number, Shard>();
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

  assign(slot: number, shard: Shard): void {
    this.owners[slot] = shard;
    this.moves.delete(slot);
    shard.epoch = this.epoch + 1;
  }

  promote(member: Member): void {
    member.shard.primary = member;
    member.shard.epoch = this.epoch + 1;
  }

  /** In the order of their slots. */
  ranges(): SlotRange[] {
    const ranges: SlotRange[] = [];
    for (const [slot, shard] of this.owners.entries()) {
      const latest = ranges.at(-1);
      if (latest?.shard === shard) latest.last = slot;
      else ranges.push({ first: slot, last: slot, shard });
    }
    return ranges;
  }
}
