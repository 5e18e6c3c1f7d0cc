import { parseInt64, type Slice } from '@russet/bytes/internals';
import type { Call, ExtensionCommand } from '@russet/keyspace';
import {
  CuckooFilter,
  type CuckooOptions,
  MAX_BUCKET_SIZE,
  MAX_ITERATIONS,
} from '../../cuckoo/cuckoo-filter';
import { isWithin, MAX_CAPACITY, MAX_EXPANSION } from '../../memory/limits';
import { totalLength } from '../../memory/region';
import { chunkAfter, createFromHeader, HEADER_ITERATOR, placeAfter, replyChunk } from '../shared/chunks';
import {
  type Args,
  addEach,
  create,
  exists,
  indexOfWord,
  integerIn,
  integerOr,
  readIfHeld,
  refusalFor,
  refuse,
  refuseArity,
  replyEachHas,
  replyFields,
  traitsOf,
} from '../shared/command';
import { decodeHeader, encodeHeader } from './header';
import * as settings from './settings';
import { CUCKOO } from './type';

const NOT_FOUND = 'ERR not found';
const BAD_POSITION = 'Invalid position';

/** What adding an item can come to, as RESP2 has it. */
enum Outcome {
  Full = -1,
  Present,
  Added,
}

const { reads, readsFast, writes, writesFast } = traitsOf('cuckoo', 'readonly fast');

/** The settings fill in the options, and the feed gets them all. */
function reserve(call: Call, key: Slice, given: CuckooOptions): CuckooFilter {
  const {
    capacity = call.setting(settings.initialSize),
    bucketSize = call.setting(settings.bucketSize),
    maxIterations = call.setting(settings.maxIterations),
    expansion = call.setting(settings.expansionFactor),
  } = given;
  const filter = create(
    call,
    key,
    CUCKOO,
    () => new CuckooFilter({ capacity, bucketSize, maxIterations, expansion }, call),
  );
  const options = ['BUCKETSIZE', bucketSize, 'MAXITERATIONS', maxIterations, 'EXPANSION', expansion];
  call.propagateAll(['CF.RESERVE', key, capacity, ...options]);
  return filter;
}

/** As in Redis, the limit is looked at once for each command. */
function openToAdd(call: Call, key: Slice): CuckooFilter | undefined {
  const filter = call.write(key, CUCKOO);
  if (filter && filter.tables.length >= call.setting(settings.maxExpansions) && !call.isReplaying)
    refuse('Maximum expansions reached');
  return filter;
}

function addTo(call: Call, filter: CuckooFilter, item: Slice, onlyNew: boolean): Outcome {
  if (onlyNew && filter.has(item)) return Outcome.Present;
  return filter.add(item, call) ? Outcome.Added : Outcome.Full;
}

function addOne(call: Call, args: Args, onlyNew: boolean): void {
  const present = openToAdd(call, args[1]);
  const filter = present ?? reserve(call, args[1], {});
  let outcome: Outcome;
  try {
    outcome = addTo(call, filter, args[2], onlyNew);
  } catch (error) {
    refuse(refusalFor(error));
  }
  if (outcome === Outcome.Full) refuse('Filter is full');
  if (present === undefined) call.propagateAll(args);
  call.reply.boolean(outcome === Outcome.Added);
}

function insert(call: Call, args: Args, onlyNew: boolean): void {
  let capacity: number | undefined;
  let mayCreate = true;
  let first = 2;
  const next = () => args[first++] ?? refuseArity(args);
  for (let word = next(); !word.is('items'); word = next()) {
    if (word.is('nocreate')) mayCreate = false;
    else if (word.is('capacity')) {
      const range = `Capacity must be in the range [cf-bucket-size * 2, ${MAX_CAPACITY}]`;
      capacity = integerIn(
        next(),
        2 * call.setting(settings.bucketSize),
        MAX_CAPACITY,
        'Bad capacity',
        range,
      );
    } else refuse('Unknown argument received');
  }
  if (first === args.length) refuseArity(args);
  const present = openToAdd(call, args[1]);
  const filter = present ?? (mayCreate ? reserve(call, args[1], { capacity }) : refuse(NOT_FOUND));
  const { reply } = call;
  const end = addEach(call, args, first, (item) => {
    const outcome = addTo(call, filter, item, onlyNew);
    if (onlyNew || reply.protocol === 2) reply.integer(outcome);
    else reply.boolean(outcome === Outcome.Added);
  });
  // Whether a capacity is allowed depends on a setting, and a replica may have the memory that was refused here.
  if (end === first) call.unchanged(args[1]);
  else if (call.isPropagating && (present === undefined || capacity !== undefined || end < args.length))
    call.propagateAll([args[0], args[1], 'ITEMS', ...args.slice(first, end)]);
}

/** Opens the filter for the commands to which a key of another type is no key. */
function openOr(call: Call, key: Slice, refusal: string): CuckooFilter {
  return (call.typeOf(key) === CUCKOO.name ? call.write(key, CUCKOO) : undefined) ?? refuse(refusal);
}

function positionIn(text: Slice, min: number): number {
  const position = Number(parseInt64(text));
  return position >= min ? position : refuse(BAD_POSITION);
}

const INSERT = {
  ...writes,
  arity: -4,
  syntax: 'key [CAPACITY capacity] [NOCREATE] ITEMS item [item ...]',
  reply: 'int[]',
};

const ONE_ITEM = { arity: 3, syntax: 'key item', reply: 'int' };

export const CUCKOO_COMMANDS: ExtensionCommand[] = [
  {
    ...writesFast,
    name: 'cf.reserve',
    arity: -3,
    syntax: 'key capacity [BUCKETSIZE bucketsize] [MAXITERATIONS maxiterations] [EXPANSION expansion]',
    reply: 'ok',
    summary: 'Makes an empty cuckoo filter.',
    run(call, args) {
      if (args.length % 2 === 0) refuseArity(args);
      const capacity = integerOr(args[2], 'Bad capacity');
      const option = (name: string, min: number, max: number) => {
        const at = indexOfWord(args, name.toLowerCase(), 3);
        if (at < 0) return undefined;
        const refusal = `Couldn't parse ${name}`;
        const range = `${name}: value must be in the range [${min}, ${max}]`;
        return integerIn(args[at + 1] ?? refuse(refusal), min, max, refusal, range);
      };
      const maxIterations = option('MAXITERATIONS', 1, MAX_ITERATIONS);
      const bucketSize = option('BUCKETSIZE', 1, MAX_BUCKET_SIZE) ?? call.setting(settings.bucketSize);
      const expansion = option('EXPANSION', 0, MAX_EXPANSION);
      if (!isWithin(capacity, 2 * bucketSize, MAX_CAPACITY))
        refuse(`Capacity must be in the range [2 * BUCKETSIZE, ${MAX_CAPACITY}]`);
      if (exists(call, args[1], CUCKOO)) refuse('ERR item exists');
      reserve(call, args[1], { capacity, bucketSize, maxIterations, expansion });
      call.reply.ok();
    },
  },
  {
    ...writes,
    ...ONE_ITEM,
    name: 'cf.add',
    summary: 'Adds an item to a cuckoo filter once more.',
    run: (call, args) => addOne(call, args, false),
  },
  {
    ...writes,
    ...ONE_ITEM,
    name: 'cf.addnx',
    summary: 'Adds an item to a cuckoo filter, unless it seems to be there.',
    run: (call, args) => addOne(call, args, true),
  },
  {
    ...INSERT,
    name: 'cf.insert',
    summary: 'Adds items to a cuckoo filter, which is made with the capacity if it is not there.',
    run: (call, args) => insert(call, args, false),
  },
  {
    ...INSERT,
    name: 'cf.insertnx',
    summary: 'As CF.INSERT, for the items that do not seem to be there.',
    run: (call, args) => insert(call, args, true),
  },
  {
    ...reads,
    ...ONE_ITEM,
    name: 'cf.exists',
    summary: 'Says whether a cuckoo filter may have an item.',
    run: (call, args) => call.reply.boolean(readIfHeld(call, args[1], CUCKOO)?.has(args[2]) ?? false),
  },
  {
    ...reads,
    name: 'cf.mexists',
    arity: -3,
    syntax: 'key item [item ...]',
    reply: 'int[]',
    summary: 'Says of each item whether a cuckoo filter may have it.',
    run: (call, args) => replyEachHas(call, args, readIfHeld(call, args[1], CUCKOO)),
  },
  {
    ...reads,
    ...ONE_ITEM,
    name: 'cf.count',
    summary: 'Estimates how many times a cuckoo filter has an item.',
    run: (call, args) => call.reply.integer(readIfHeld(call, args[1], CUCKOO)?.count(args[2]) ?? 0),
  },
  {
    ...writes,
    ...ONE_ITEM,
    name: 'cf.del',
    flags: 'write fast',
    summary: 'Deletes an item from a cuckoo filter once.',
    run: (call, args) => call.reply.boolean(openOr(call, args[1], 'Not found').delete(args[2])),
  },
  {
    ...reads,
    name: 'cf.compact',
    arity: -1,
    // Redis calls it a read, but replicas must hear of it.
    flags: 'write fast',
    shownFlags: reads.flags,
    event: false,
    keys: [{ first: 1, flags: 'RW access update' }],
    syntax: 'key',
    reply: 'ok',
    summary: 'Moves the fingerprints of a cuckoo filter into its older tables, and drops the emptied ones.',
    run(call, args) {
      if (args.length !== 2) refuseArity(args);
      openOr(call, args[1], 'Cuckoo filter was not found').compact();
      call.reply.ok();
    },
  },
  {
    ...readsFast,
    name: 'cf.info',
    arity: 2,
    syntax: 'key',
    reply: '(status | int)[]',
    summary: "Reports a cuckoo filter's size and settings.",
    run(call, args) {
      const filter = call.read(args[1], CUCKOO) ?? refuse(NOT_FOUND);
      const { tables } = filter;
      replyFields(call, {
        Size: 40 + 16 * tables.length + totalLength(tables),
        'Number of buckets': tables[0].buckets,
        'Number of filters': tables.length,
        'Number of items inserted': filter.size,
        'Number of items deleted': filter.deletions,
        'Bucket size': filter.bucketSize,
        'Expansion rate': filter.expansion,
        'Max iterations': filter.maxIterations,
      });
    },
  },
  {
    ...reads,
    name: 'cf.debug',
    arity: -1,
    keys: [{ first: 1, flags: 'RW access update' }],
    syntax: 'key',
    reply: 'text',
    summary: "Gives a cuckoo filter's counts in one line.",
    run(call, args) {
      if (args.length !== 2) refuseArity(args);
      const { bucketSize, tables, size, deletions, maxIterations, expansion } =
        call.read(args[1], CUCKOO) ?? refuse(NOT_FOUND);
      call.reply.text(
        `bktsize:${bucketSize} buckets:${tables[0].buckets} items:${size} deletes:${deletions} ` +
          `filters:${tables.length} max_iterations:${maxIterations} expansion:${expansion}`,
      );
    },
  },
  {
    ...reads,
    name: 'cf.scandump',
    arity: 3,
    keys: writes.keys,
    syntax: 'key iterator',
    reply: '[int, text?]',
    summary: 'Reads a cuckoo filter chunk by chunk.',
    run(call, args) {
      const iterator = positionIn(args[2], 0);
      const filter = call.read(args[1], CUCKOO) ?? refuse(NOT_FOUND);
      if (filter.size === 0) return replyChunk(call, 0, undefined);
      if (iterator === 0) return replyChunk(call, HEADER_ITERATOR, encodeHeader(filter));
      const chunk = chunkAfter(filter.tables, iterator);
      replyChunk(call, chunk ? iterator + chunk.length : 0, chunk);
    },
  },
  {
    ...writes,
    name: 'cf.loadchunk',
    arity: 4,
    syntax: 'key iterator data',
    reply: 'ok',
    summary: 'Restores a chunk that CF.SCANDUMP gave.',
    run(call, [, key, text, chunk]) {
      const iterator = positionIn(text, HEADER_ITERATOR);
      if (iterator === HEADER_ITERATOR) {
        if (exists(call, key, CUCKOO)) refuse('ERR item exists');
        createFromHeader(
          call,
          key,
          CUCKOO,
          'Invalid header',
          () => new CuckooFilter(decodeHeader(chunk), call),
        );
      } else {
        const { tables } = call.write(key, CUCKOO) ?? refuse(NOT_FOUND);
        const place = chunk.length > 0 ? placeAfter(tables, iterator - chunk.length) : undefined;
        if (place === undefined || place.at + chunk.length > place.region.length)
          refuse("Couldn't load chunk!");
        place.region.write(place.at, chunk);
      }
      call.reply.ok();
    },
  },
];
