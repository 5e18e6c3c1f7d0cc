import type { Int64, Slice } from '@russet/bytes/internals';
import type { Call, ExtensionCommand } from '@russet/keyspace';
import { CountMinSketch, type SketchSize, sizeFor } from '../../count-min-sketch';
import { isProbability, MAX_COUNTER } from '../../memory/limits';
import {
  type Args,
  create,
  doubleOr,
  indexOfWord,
  integerOr,
  positiveOr,
  refuse,
  refuseArity,
  replyEachCount,
  replyFields,
  traitsOf,
  withinLimits,
} from '../shared/command';
import { COUNT_MIN } from './type';

const NO_KEY = 'CMS: key does not exist';

const { reads, readsFast, writes, writesFast } = traitsOf('cms', 'readonly');

function initialise(call: Call, key: Slice, readSize: () => SketchSize): void {
  if (call.typeOf(key) !== undefined) refuse('CMS: key already exists');
  const size = readSize();
  create(call, key, COUNT_MIN, () => new CountMinSketch(size, call));
  call.reply.ok();
}

function probabilityOr(text: Slice, refusal: string): number {
  const value = doubleOr(text, refusal);
  return isProbability(value) ? value : refuse(refusal);
}

/** Gives the index of the first weight, or -1. */
function weightsIn(args: Args, count: number): number {
  const at = indexOfWord(args, 'weights', 3);
  if (at < 0 && args.length !== 3 + count) refuse('CMS: wrong number of keys');
  if (at >= 0 && (at !== 3 + count || args.length !== 4 + 2 * count))
    refuse('CMS: wrong number of keys/weights');
  return at < 0 ? at : at + 1;
}

export const COUNT_MIN_COMMANDS: ExtensionCommand[] = [
  {
    ...writesFast,
    name: 'cms.initbydim',
    arity: 4,
    syntax: 'key width depth',
    reply: 'ok',
    summary: 'Makes an empty count-min sketch of a size.',
    run: (call, [, key, width, depth]) =>
      initialise(call, key, () => ({
        width: positiveOr(width, 'CMS: invalid width'),
        depth: positiveOr(depth, 'CMS: invalid depth'),
      })),
  },
  {
    ...writesFast,
    name: 'cms.initbyprob',
    arity: 4,
    syntax: 'key error probability',
    reply: 'ok',
    summary: 'Makes an empty count-min sketch of an accuracy.',
    run: (call, [, key, error, probability]) =>
      initialise(call, key, () =>
        sizeFor({
          error: probabilityOr(error, 'CMS: invalid overestimation value'),
          probability: probabilityOr(probability, 'CMS: invalid prob value'),
        }),
      ),
  },
  {
    ...writes,
    name: 'cms.incrby',
    arity: -4,
    syntax: 'key item increment [item increment ...]',
    reply: '(int | error)[]',
    summary: 'Adds to the counts of items in a count-min sketch, and gives the new ones.',
    run(call, args) {
      if (args.length % 2 !== 0) refuseArity(args);
      const sketch = call.write(args[1], COUNT_MIN) ?? refuse(NO_KEY);
      const incrementAt = (at: number) => integerOr(args[at], 'CMS: Cannot parse number');
      for (let i = 3; i < args.length; i += 2)
        if (incrementAt(i) < 0) refuse('CMS: Number cannot be negative');
      const { reply } = call;
      reply.array(args.length / 2 - 1);
      for (let i = 2; i < args.length; i += 2) {
        const count = sketch.add(args[i], incrementAt(i + 1));
        if (count === MAX_COUNTER) reply.error('CMS: INCRBY overflow');
        else reply.integer(count);
      }
    },
  },
  {
    ...reads,
    name: 'cms.query',
    arity: -3,
    syntax: 'key item [item ...]',
    reply: 'int[]',
    summary: 'Estimates the counts of items in a count-min sketch.',
    run: (call, args) => replyEachCount(call, args, call.read(args[1], COUNT_MIN) ?? refuse(NO_KEY)),
  },
  {
    ...writes,
    name: 'cms.merge',
    arity: -4,
    syntax: 'destination numkeys source [source ...] [WEIGHTS weight [weight ...]]',
    reply: 'ok',
    summary: 'Replaces the counts of a count-min sketch with the weighted sum of others.',
    run(call, args) {
      const target = call.write(args[1], COUNT_MIN) ?? refuse(NO_KEY);
      const count = positiveOr(args[2], 'CMS: invalid numkeys', 'CMS: Number of keys must be positive');
      const firstWeight = weightsIn(args, count);
      const weights: Int64[] = [];
      const sources = args.slice(3, 3 + count).map((key, i) => {
        if (firstWeight >= 0) weights.push(integerOr(args[firstWeight + i], 'CMS: invalid weight value'));
        // Redis declares only the destination as a key.
        if (!call.mayRead(key)) refuse('NOPERM No permissions to access a key');
        const source = call.read(key, COUNT_MIN) ?? refuse(NO_KEY);
        return target.isSizeOf(source) ? source : refuse('CMS: width/depth is not equal');
      });
      if (!withinLimits(() => target.merge(sources, weights))) refuse('CMS: MERGE overflow');
      call.reply.ok();
    },
  },
  {
    ...readsFast,
    name: 'cms.info',
    arity: 2,
    syntax: 'key',
    reply: '(status | int)[]',
    summary: "Reports a count-min sketch's size and total.",
    run(call, args) {
      const { width, depth, total } = call.read(args[1], COUNT_MIN) ?? refuse(NO_KEY);
      replyFields(call, { width, depth, count: total });
    },
  },
];
