// The subcommands by which a client reshards. Each tells one shard something, and a claim then tells them all.

import type { Slice } from '@russet/bytes';
import { failure, integerBetween, quoted, SLOT_COUNT, wrongArity } from '@russet/keyspace/host';
import { endShardSubscriptions } from './evacuation';
import { keysIn } from './keys';
import type { Place, Shard } from './layout';
import { handOver } from './slot-moves';
import { ADMIN, type Subcommand, VARIES } from './subcommand';

function slotArgument(text: Slice): number {
  return integerBetween(text, 0, SLOT_COUNT - 1, failure('Invalid or out of range slot'));
}

/** Each slot that the arguments name, singly or as pairs of bounds, once `check` has passed it. */
function slotArguments(args: Slice[], areRanges: boolean, check: (slot: number) => void): Set<number> {
  const bounds = args.slice(2).map(slotArgument);
  const slots = new Set<number>();
  for (let i = 0; i < bounds.length; i++) {
    const first = bounds[i];
    const last = areRanges ? bounds[++i] : first;
    if (first > last) throw failure(`start slot number ${first} is greater than end slot number ${last}`);
    for (let slot = first; slot <= last; slot++) {
      check(slot);
      if (slots.has(slot)) throw failure(`Slot ${slot} specified multiple times`);
      slots.add(slot);
    }
  }
  return slots;
}

/** Redis would delete the keys that the old owner still has. */
function claim({ layout, self }: Place, slots: Set<number>): void {
  for (const { primary } of layout.shards) {
    const isTaken = (slot: number) => slots.has(slot) && layout.owners[slot] === primary.shard;
    if (primary === self || ![...slots].some(isTaken) || keysIn(primary.core, isTaken).length === 0) continue;
    throw failure(`Node ${primary.id} still holds keys for these slots; MIGRATE them first`);
  }
  handOver(layout, slots, self.shard);
}

/** A shard's word alone takes no slot from it: until another claims that, the other shards send clients here. */
function believe({ layout, self: { shard } }: Place, slots: Set<number>, owner: Shard | undefined): void {
  for (const slot of slots) layout.tell(shard, slot, owner);
  for (const member of shard.members) endShardSubscriptions(member, slots);
}

/** Scripts that set up a lone Redis node give it its slots. Here it has them already, which is no error. */
function addSlots(place: Place, args: Slice[], areRanges: boolean): void {
  const { layout, self } = place;
  const slots = slotArguments(args, areRanges, (slot) => {
    const owner = layout.ownerSeenBy(self.shard, slot);
    if (owner !== undefined && owner !== self.shard) throw failure(`Slot ${slot} is already busy`);
  });
  for (const slot of slots) if (layout.ownerSeenBy(self.shard, slot)) slots.delete(slot);
  claim(place, slots);
}

function deleteSlots(place: Place, args: Slice[], areRanges: boolean): void {
  const slots = slotArguments(args, areRanges, (slot) => {
    if (!place.layout.ownerSeenBy(place.self.shard, slot))
      throw failure(`Slot ${slot} is already unassigned`);
  });
  believe(place, slots, undefined);
}

/** The subcommand for slots, and that for ranges of them. */
function forSlots(name: string, change: typeof addSlots, summary: string): Subcommand[] {
  const spec = (areRanges: boolean) =>
    ({
      flags: ADMIN,
      reply: 'ok',
      run(place, { reply }, args) {
        if (areRanges && args.length % 2 === 1) throw wrongArity(`cluster|${name}range`);
        if (!place.self.isPrimary) throw failure(`Please use ${name.toUpperCase()} only with masters.`);
        change(place, args, areRanges);
        reply.ok();
      },
    }) satisfies Partial<Subcommand>;
  return [
    { ...spec(false), name, since: '3.0.0', arity: -3, syntax: 'slot [slot ...]', summary },
    {
      ...spec(true),
      name: `${name}range`,
      since: '7.0.0',
      arity: -4,
      syntax: 'start-slot end-slot [start-slot end-slot ...]',
      summary: `As ${name.toUpperCase()}, for ranges of slots.`,
    },
  ];
}

function shardArgument({ layout }: Place, id: Slice, ifUnknown: string): Shard {
  const member = layout.members.find((each) => each.id === id.latin1());
  if (member === undefined) throw failure(`${ifUnknown} ${quoted(id)}`);
  if (!member.isPrimary) throw failure('Target node is not a master');
  return member.shard;
}

function giveAway(place: Place, slot: number, owner: Shard): void {
  const { layout, self } = place;
  const isOwn = layout.ownerSeenBy(self.shard, slot) === self.shard;
  if (isOwn && keysIn(self.core, (each) => each === slot).length > 0) {
    throw failure(
      `Can't assign hashslot ${slot} to a different node while I still hold keys for this hash slot.`,
    );
  }
  self.shard.exports.delete(slot);
  believe(place, new Set([slot]), owner);
}

const setSlot: Subcommand = {
  name: 'setslot',
  since: '3.0.0',
  arity: -4,
  flags: ADMIN,
  syntax: 'slot <IMPORTING node-id | MIGRATING node-id | NODE node-id | STABLE>',
  reply: 'ok',
  summary: 'Begins, ends or gives up the move of a slot, on this node.',
  run(place, { reply }, args) {
    const { shard, isPrimary } = place.self;
    if (!isPrimary) throw failure('Please use SETSLOT only with masters.');
    const slot = slotArgument(args[2]);
    const isOwn = place.layout.ownerSeenBy(shard, slot) === shard;
    const asks = (action: string, length = 5) => args[3].is(action) && args.length === length;
    if (asks('migrating')) {
      if (!isOwn) throw failure(`I'm not the owner of hash slot ${slot}`);
      shard.exports.set(slot, shardArgument(place, args[4], "I don't know about node"));
    } else if (asks('importing')) {
      if (isOwn) throw failure(`I'm already the owner of hash slot ${slot}`);
      shard.imports.set(slot, shardArgument(place, args[4], "I don't know about node"));
    } else if (asks('node')) {
      const owner = shardArgument(place, args[4], 'Unknown node');
      if (owner === shard) claim(place, new Set([slot]));
      else giveAway(place, slot, owner);
    } else if (asks('stable', 4)) shard.settle(slot);
    else throw failure('Invalid CLUSTER SETSLOT action or number of arguments. Try CLUSTER HELP');
    reply.ok();
  },
};

const bumpEpoch: Subcommand = {
  name: 'bumpepoch',
  since: '3.0.0',
  arity: 2,
  flags: ADMIN,
  tips: VARIES,
  reply: 'status',
  summary: "Makes this shard's epoch the highest, unless it is.",
  run({ layout, self: { shard } }, { reply }) {
    const isHighest = shard.epoch > 0 && shard.epoch === layout.epoch;
    if (!isHighest) shard.epoch = layout.epoch + 1;
    reply.status(`${isHighest ? 'STILL' : 'BUMPED'} ${shard.epoch}`);
  },
};

const saveConfig: Subcommand = {
  name: 'saveconfig',
  since: '3.0.0',
  arity: 2,
  flags: ADMIN,
  reply: 'ok',
  summary: 'Succeeds. A cluster is laid out afresh at each start, so there is nothing to save.',
  run: (_, { reply }) => reply.ok(),
};

export const SLOT_COMMANDS: Subcommand[] = [
  ...forSlots('addslots', addSlots, 'Claims slots that this node knows no owner of, or has already.'),
  ...forSlots('delslots', deleteSlots, 'Makes this node forget who has some slots.'),
  setSlot,
  bumpEpoch,
  saveConfig,
];
