import {
  HllRegisters,
  hllAdd,
  hllCacheCount,
  hllCachedCount,
  hllEstimate,
  hllEstimateRegisters,
  hllInit,
  hllIsDense,
  hllMergeInto,
  hllStoreUnion,
  type Int64,
  type Slice,
  validateHllRuns,
} from '@russet/bytes/internals';
import { Encoding } from '@russet/containers/internals';
import type { CommandSpec } from '../../catalog/command';
import { keyAt, keysFrom } from '../../catalog/key-specs';
import type { Database } from '../../data/database';
import type { Entry } from '../../data/entry';
import { EventClass } from '../../data/events';
import type { Client } from '../../runtime/client';
import { makeRaw } from '../string/in-place';
import { asSketch, reportingDamage, sparseMaxBytes } from './sketches';

/** The registers of several sketches together. */
class Union {
  readonly registers = new HllRegisters();
  isAnyDense = false;
}

/** `entry` made ready for change, or else a new, empty sketch. */
function changeable(db: Database, key: Slice, entry: Entry | undefined): Entry {
  if (entry === undefined) {
    entry = db.set(key, Encoding.RawString, 0);
    hllInit(entry);
  }
  makeRaw(entry);
  return entry;
}

/** The union of every key of a command. */
function gather({ core, db }: Client, args: Slice[]): Union {
  const union = core.reuse(Union);
  union.isAnyDense = false;
  union.registers.clear();
  for (let i = 1; i < args.length; i++) {
    const sketch = asSketch(db.read(args[i]));
    if (sketch === undefined) continue;
    union.isAnyDense ||= hllIsDense(sketch);
    hllMergeInto(sketch, union.registers);
  }
  return union;
}

/** A new estimate is cached in the string, which makes this a change. */
function countOne({ core, db }: Client, key: Slice): Int64 {
  const entry = asSketch(db.read(key));
  if (entry === undefined) return 0;
  const sketch = db.writable(entry);
  const cached = hllCachedCount(sketch);
  const count = cached ?? hllEstimate(sketch);
  makeRaw(sketch);
  if (cached === undefined) {
    hllCacheCount(sketch, count);
    core.countChanges();
    core.hooks.keyChanged.emit(db, key, 'command');
  }
  return count;
}

const pfadd: CommandSpec = {
  name: 'pfadd',
  since: '2.8.9',
  arity: -2,
  flags: 'write denyoom fast',
  keys: [keyAt(1, 'RW insert')],
  syntax: 'key [element [element ...]]',
  reply: 'int',
  summary: 'Shows elements to a HyperLogLog, and says whether it changed.',
  run: reportingDamage(({ core, db, reply }, args) => {
    const key = args[1];
    const old = asSketch(db.write(key));
    // Otherwise damage could come to light after some of the elements have been added.
    if (old !== undefined && args.length > 3) validateHllRuns(old);
    const sketch = changeable(db, key, old);
    const wasDense = hllIsDense(sketch);
    const maxBytes = wasDense ? 0 : core.config.get(sparseMaxBytes);
    let changes = old === undefined ? 1 : 0;
    for (let i = 2; i < args.length; i++) if (hllAdd(sketch, args[i], maxBytes)) changes++;
    if (hllIsDense(sketch) !== wasDense) sketch.shrinkToFit();
    if (changes > 0) db.changed(key, EventClass.String, 'pfadd', changes);
    reply.integer(changes > 0 ? 1 : 0);
  }),
};

const pfcount: CommandSpec = {
  name: 'pfcount',
  since: '2.8.9',
  arity: -2,
  flags: 'readonly may_replicate',
  keys: [keysFrom(1, 'RW access')],
  syntax: 'key [key ...]',
  reply: 'int',
  summary: 'Estimates how many distinct elements some HyperLogLogs have seen between them.',
  run: reportingDamage((client, args) => {
    if (args.length === 2) return client.reply.integer(countOne(client, args[1]));
    client.reply.integer(hllEstimateRegisters(gather(client, args).registers));
  }),
};

const pfmerge: CommandSpec = {
  name: 'pfmerge',
  since: '2.8.9',
  arity: -2,
  flags: 'write denyoom',
  keys: [keyAt(1, 'RW access insert'), keysFrom(2, 'RO access')],
  syntax: 'destkey [sourcekey [sourcekey ...]]',
  reply: 'ok',
  summary: 'Adds to a HyperLogLog all that others have seen.',
  run: reportingDamage((client, args) => {
    const { core, db, reply } = client;
    const key = args[1];
    const { registers, isAnyDense } = gather(client, args);
    const sketch = changeable(db, key, db.write(key));
    hllStoreUnion(sketch, registers, isAnyDense, core.config.get(sparseMaxBytes));
    sketch.shrinkToFit();
    db.changed(key, EventClass.String, 'pfadd');
    reply.ok();
  }),
};

export const countingCommands = [pfadd, pfcount, pfmerge];
