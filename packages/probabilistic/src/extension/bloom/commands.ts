import { formatGeneral, Slice } from '@russet/bytes/internals';
import type { Call, ExtensionCommand } from '@russet/keyspace';
import { BloomFilter, type BloomOptions, DEFAULT_BLOOM } from '../../bloom/bloom-filter';
import { isProbability, MAX_CAPACITY, MAX_EXPANSION } from '../../memory/limits';
import { totalLength } from '../../memory/region';
import { chunkAfter, createFromHeader, HEADER_ITERATOR, placeAfter, replyChunk } from '../shared/chunks';
import {
  type Args,
  addEach,
  create,
  doubleOr,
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
import { errorRate, expansionFactor, initialSize, RATE_RANGE } from './settings';
import { BLOOM } from './type';

const NOT_FOUND = 'ERR not found';
const BAD_DATA = 'ERR received bad data';

const { reads, readsFast, writes, writesFast } = traitsOf('bloom', 'readonly fast');

/** A filter that does not scale has an expansion only in its file, which no setting may decide. */
function completed(call: Call, options: BloomOptions): Required<BloomOptions> {
  const { scaling = true } = options;
  return {
    capacity: options.capacity ?? call.setting(initialSize),
    errorRate: options.errorRate ?? call.setting(errorRate),
    expansion: options.expansion ?? (scaling ? call.setting(expansionFactor) : DEFAULT_BLOOM.expansion),
    scaling,
  };
}

/** The feed gets the options that the settings came to, with the items that were taken. */
function propagateCreation(call: Call, key: Slice, options: Required<BloomOptions>, items: Args): void {
  const { capacity, errorRate, expansion, scaling } = options;
  const words = [
    'CAPACITY',
    capacity,
    'ERROR',
    errorRate,
    'EXPANSION',
    expansion,
    ...(scaling ? [] : ['NONSCALING']),
  ];
  call.propagateAll(['BF.INSERT', key, ...words, 'ITEMS', ...items]);
}

function reserve(call: Call, key: Slice, options: BloomOptions): BloomFilter {
  return create(call, key, BLOOM, () => new BloomFilter(options, call));
}

/** Without `given` options, no filter is made. */
function insert(call: Call, args: Args, first: number, given: BloomOptions | undefined): void {
  const key = args[1];
  const present = call.write(key, BLOOM);
  const options = present ? undefined : completed(call, given ?? refuse(NOT_FOUND));
  const filter = present ?? reserve(call, key, options as BloomOptions);
  const end = addEach(call, args, first, (item) => call.reply.boolean(filter.add(item, call)));
  // A replica may have the memory that was refused here, so it must not see those items.
  if (options !== undefined) propagateCreation(call, key, options, args.slice(first, end));
  else if (end === first) call.unchanged(key);
  else if (end < args.length) call.propagateAll(args.slice(0, end));
}

function infoOf(filter: BloomFilter) {
  const { layers } = filter;
  return {
    Capacity: filter.capacity,
    Size: 32 + 64 * layers.length + totalLength(layers),
    'Number of filters': layers.length,
    'Number of items inserted': filter.size,
    'Expansion rate': filter.isScaling ? filter.expansion : null,
  };
}

export const BLOOM_COMMANDS: ExtensionCommand[] = [
  {
    ...writesFast,
    name: 'bf.reserve',
    arity: -4,
    syntax: 'key error_rate capacity [EXPANSION expansion] [NONSCALING]',
    reply: 'ok',
    summary: 'Makes an empty Bloom filter.',
    run(call, args) {
      if (args.length > 7) refuseArity(args);
      const rate = doubleOr(args[2], 'ERR bad error rate');
      if (!isProbability(rate)) refuse(`ERR error rate ${RATE_RANGE}`);
      const capacityRange = `ERR capacity must be in the range [1, ${MAX_CAPACITY}]`;
      const capacity = integerIn(args[3], 1, MAX_CAPACITY, 'ERR bad capacity', capacityRange);
      const scaling = indexOfWord(args, 'nonscaling', 4) < 0;
      const at = indexOfWord(args, 'expansion', 4);
      const expansionRange = `ERR expansion must be in the range [0, ${MAX_EXPANSION}]`;
      const expansion =
        at < 0
          ? undefined
          : integerIn(
              args[at + 1] ?? refuse('ERR no expansion'),
              0,
              MAX_EXPANSION,
              'ERR bad expansion',
              expansionRange,
            );
      if (expansion && !scaling) refuse('Nonscaling filters cannot expand');
      if (exists(call, args[1], BLOOM)) refuse('ERR item exists');
      const options = completed(call, { capacity, errorRate: rate, expansion, scaling });
      reserve(call, args[1], options);
      if (expansion === undefined && scaling)
        call.propagateAll([...args.slice(0, 4), 'EXPANSION', options.expansion]);
      call.reply.ok();
    },
  },
  {
    ...writes,
    name: 'bf.add',
    arity: 3,
    syntax: 'key item',
    reply: 'int',
    summary: 'Adds an item to a Bloom filter, and says whether it was new.',
    run(call, args) {
      let filter = call.write(args[1], BLOOM);
      if (filter === undefined) {
        const options = completed(call, {});
        filter = reserve(call, args[1], options);
        if (call.isPropagating) propagateCreation(call, args[1], options, [args[2]]);
      }
      try {
        call.reply.boolean(filter.add(args[2], call));
      } catch (error) {
        refuse(refusalFor(error));
      }
    },
  },
  {
    ...writes,
    name: 'bf.madd',
    arity: -3,
    syntax: 'key item [item ...]',
    reply: '(int | error)[]',
    summary: 'Adds items to a Bloom filter, and says of each whether it was new.',
    run: (call, args) => insert(call, args, 2, {}),
  },
  {
    ...writes,
    name: 'bf.insert',
    arity: -4,
    syntax:
      'key [CAPACITY capacity] [ERROR error] [EXPANSION expansion] [NOCREATE] [NONSCALING] ITEMS item [item ...]',
    reply: '(int | error)[]',
    summary: 'Adds items to a Bloom filter, which is made with the options if it is not there.',
    run(call, args) {
      const options: BloomOptions = {};
      let mayCreate = true;
      let at = 2;
      const next = () => args[at++] ?? refuseArity(args);
      for (let word = next(); !word.is('items'); word = next()) {
        if (word.is('nocreate')) mayCreate = false;
        else if (word.is('nonscaling')) options.scaling = false;
        else if (word.is('capacity')) options.capacity = integerIn(next(), 1, MAX_CAPACITY, 'Bad capacity');
        else if (word.is('expansion'))
          options.expansion = integerIn(next(), 0, MAX_EXPANSION, 'Bad expansion');
        else if (word.is('error')) {
          options.errorRate = doubleOr(next(), 'Bad error rate');
          if (!isProbability(options.errorRate)) refuse('Bad error rate');
        } else refuse('Unknown argument received');
      }
      if (at === args.length) refuseArity(args);
      insert(call, args, at, mayCreate ? options : undefined);
    },
  },
  {
    ...reads,
    name: 'bf.exists',
    arity: 3,
    syntax: 'key item',
    reply: 'int',
    summary: 'Says whether a Bloom filter may have an item.',
    run: (call, args) => call.reply.boolean(readIfHeld(call, args[1], BLOOM)?.has(args[2]) ?? false),
  },
  {
    ...reads,
    name: 'bf.mexists',
    arity: -3,
    syntax: 'key item [item ...]',
    reply: 'int[]',
    summary: 'Says of each item whether a Bloom filter may have it.',
    run: (call, args) => replyEachHas(call, args, readIfHeld(call, args[1], BLOOM)),
  },
  {
    ...readsFast,
    name: 'bf.card',
    arity: 2,
    syntax: 'key',
    reply: 'int',
    summary: 'Counts the items that a Bloom filter took for new.',
    run: (call, args) => call.reply.integer(call.read(args[1], BLOOM)?.size ?? 0),
  },
  {
    ...readsFast,
    name: 'bf.info',
    arity: -2,
    syntax: 'key [CAPACITY | SIZE | FILTERS | ITEMS | EXPANSION]',
    reply: 'more: [int?]; (status | int?)[]',
    summary: "Reports a Bloom filter's size and settings.",
    run(call, args) {
      if (args.length > 3) refuseArity(args);
      const info = infoOf(call.read(args[1], BLOOM) ?? refuse(NOT_FOUND));
      if (args.length === 2) return replyFields(call, info);
      const index = ['capacity', 'size', 'filters', 'items', 'expansion'].findIndex((word) =>
        args[2].is(word),
      );
      const [name, value] = Object.entries(info)[index] ?? refuse('Invalid information value');
      const { reply } = call;
      if (reply.protocol === 3) return replyFields(call, { [name]: value });
      reply.array(1);
      if (value === null) reply.null();
      else reply.integer(value);
    },
  },
  {
    ...reads,
    name: 'bf.debug',
    arity: -1,
    keys: [{ first: 1, flags: 'RW access update' }],
    syntax: 'key',
    reply: 'text[]',
    summary: 'Lists the layers of a Bloom filter.',
    run(call, args) {
      if (args.length !== 2) refuseArity(args);
      const filter = call.read(args[1], BLOOM) ?? refuse(NOT_FOUND);
      const layers = filter.layers.map(
        ({ shape, items }) =>
          `bytes:${shape.length} bits:${shape.bits} hashes:${shape.hashes} hashwidth:${filter.hasWideHashes ? 64 : 32} ` +
          `capacity:${shape.capacity} size:${items} ratio:${formatGeneral(shape.errorRate, 6)}`,
      );
      call.reply.texts([`size:${filter.size}`, ...layers]);
    },
  },
  {
    ...reads,
    name: 'bf.scandump',
    arity: 3,
    keys: writes.keys,
    syntax: 'key iterator',
    reply: '[int, text]',
    summary: 'Reads a Bloom filter chunk by chunk.',
    run(call, args) {
      const filter = call.read(args[1], BLOOM) ?? refuse(NOT_FOUND);
      const iterator = integerOr(args[2], 'Second argument must be numeric');
      if (iterator === 0) return replyChunk(call, HEADER_ITERATOR, encodeHeader(filter));
      const chunk = chunkAfter(filter.layers, iterator);
      replyChunk(call, chunk ? Number(iterator) + chunk.length : 0, chunk ?? new Slice());
    },
  },
  {
    ...writes,
    name: 'bf.loadchunk',
    arity: 4,
    syntax: 'key iterator data',
    reply: 'ok',
    summary: 'Restores a chunk that BF.SCANDUMP gave.',
    run(call, [, key, text, chunk]) {
      const iterator = integerOr(text, 'ERR Second argument must be numeric');
      const filter = call.write(key, BLOOM);
      if (filter === undefined) {
        if (iterator !== HEADER_ITERATOR) refuse(NOT_FOUND);
        createFromHeader(call, key, BLOOM, BAD_DATA, () => new BloomFilter(decodeHeader(chunk), call));
      } else {
        if (iterator <= 0 || iterator < chunk.length) refuse(BAD_DATA);
        const { region, at } =
          placeAfter(filter.layers, Number(iterator) - chunk.length) ??
          refuse('ERR invalid offset - no link found');
        if (at + chunk.length > region.length) refuse('ERR invalid chunk - Too big for current filter');
        region.write(at, chunk);
      }
      call.reply.ok();
    },
  },
];
