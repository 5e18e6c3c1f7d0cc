import type { Slice } from '@russet/bytes';
import { SORTED_SET, Update, UpdateOutcome } from '@russet/containers/internals';
import { doubleArgument } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { EventClass } from '../../data/events';
import { failure, SYNTAX_ERROR } from '../../errors';
import type { Client } from '../../runtime/client';

/** The CH option. It shares a word with the `Update` flags, and lies above them. */
export const COUNT_RESCORED = 1 << 8;

/** Every score is read before any is stored, so that a bad one changes nothing. */
export class Scores {
  private readonly few = new Float64Array(128);

  roomFor(count: number): Float64Array {
    return count <= this.few.length ? this.few : new Float64Array(count);
  }
}

/** 0 for anything but an option of ZADD. */
export function addOption(text: Slice): number {
  if (text.is('nx')) return Update.OnlyNew;
  if (text.is('xx')) return Update.OnlyExisting;
  if (text.is('gt')) return Update.OnlyHigher;
  if (text.is('lt')) return Update.OnlyLower;
  if (text.is('ch')) return COUNT_RESCORED;
  return text.is('incr') ? Update.Increment : 0;
}

/** Gives `scores` to the members at `first`, `first + stride` and so on to the last argument, and replies. */
export function addMembers(
  { db, reply }: Client,
  args: Slice[],
  first: number,
  stride: number,
  scores: Float64Array,
  flags: number,
): void {
  const key = args[1];
  const increments = (flags & Update.Increment) !== 0;
  const set = flags & Update.OnlyExisting ? db.write(key)?.as(SORTED_SET) : db.writeOrCreate(key, SORTED_SET);
  const count = set === undefined ? 0 : Math.ceil((args.length - first) / stride);
  set?.reserve(count);
  let outcome = UpdateOutcome.Refused;
  let added = 0;
  let changed = 0;
  for (let i = 0; set !== undefined && i < count; i++) {
    outcome = set.update(args[first + i * stride], scores[i], flags);
    if (outcome === UpdateOutcome.NotANumber) throw failure('resulting score is not a number (NaN)');
    if (outcome === UpdateOutcome.Added) added++;
    if (outcome === UpdateOutcome.Added || outcome === UpdateOutcome.Rescored) changed++;
  }
  if (!increments) reply.integer(flags & COUNT_RESCORED ? changed : added);
  else if (set === undefined || outcome === UpdateOutcome.Refused) reply.null();
  else reply.double(set.updatedScore);
  if (changed > 0) db.changed(key, EventClass.SortedSet, increments ? 'zincr' : 'zadd', changed);
}

function add(client: Client, args: Slice[], flags: number): void {
  let first = 2;
  for (; first < args.length && addOption(args[first]) !== 0; first++) flags |= addOption(args[first]);
  const count = (args.length - first) >> 1;
  if (count === 0 || first + count * 2 !== args.length) throw SYNTAX_ERROR;
  if (flags & Update.OnlyNew && flags & Update.OnlyExisting) {
    throw failure('XX and NX options at the same time are not compatible');
  }
  const exclusive = flags & (Update.OnlyNew | Update.OnlyHigher | Update.OnlyLower);
  if (exclusive & (exclusive - 1))
    throw failure('GT, LT, and/or NX options at the same time are not compatible');
  if (flags & Update.Increment && count > 1)
    throw failure('INCR option supports a single increment-element pair');
  const scores = client.core.reuse(Scores).roomFor(count);
  for (let i = 0; i < count; i++) scores[i] = doubleArgument(args[first + i * 2]);
  addMembers(client, args, first + 1, 2, scores, flags);
}

export const addCommands: CommandSpec[] = [
  {
    name: 'zadd',
    since: '1.2.0',
    arity: -4,
    flags: 'write denyoom fast',
    keys: [keyAt(1, 'RW update')],
    syntax: 'key [NX | XX] [GT | LT] [CH] [INCR] score member [score member ...]',
    reply: 'INCR before number: text?; int',
    summary: 'Gives members their scores, adding those that are new.',
    run: (client, args) => add(client, args, Update.Always),
  },
  {
    name: 'zincrby',
    since: '1.2.0',
    arity: 4,
    flags: 'write denyoom fast',
    keys: [keyAt(1, 'RW access update')],
    syntax: 'key increment member',
    reply: 'text',
    summary: "Adds to a member's score, which starts from 0.",
    run: (client, args) => add(client, args, Update.Increment),
  },
];
