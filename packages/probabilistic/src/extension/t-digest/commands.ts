import { INT64_MIN, type Int64, type Slice } from '@russet/bytes/internals';
import type { Call, ExtensionCommand } from '@russet/keyspace';
import { CENTROID_BYTES } from '../../t-digest/centroids';
import { TDigest } from '../../t-digest/t-digest';
import {
  type Args,
  create,
  doubleOr,
  exists,
  integerOr,
  positiveOr,
  refuse,
  refuseArity,
  replyFields,
  traitsOf,
  withinLimits,
} from '../shared/command';
import { StoredDigest } from './stored-digest';
import { T_DIGEST } from './type';

const NO_KEY = 'ERR T-Digest: key does not exist';
const WRONG_KEYWORD = 'ERR T-Digest: wrong keyword';
const BAD_VALUE = 'ERR T-Digest: error parsing val parameter';
const BAD_COMPRESSION = 'ERR T-Digest: error parsing compression parameter';

const { reads, readsFast, writes, writesFast } = traitsOf('tdigest', 'readonly');

function read(call: Call, key: Slice): StoredDigest {
  return call.read(key, T_DIGEST) ?? refuse(NO_KEY);
}

function compressionIn(text: Slice): number {
  return positiveOr(
    text,
    BAD_COMPRESSION,
    'ERR T-Digest: compression parameter needs to be a positive integer',
  );
}

function numberIn(text: Slice, name: string): number {
  return doubleOr(text, `ERR T-Digest: error parsing ${name}`);
}

function numbersIn(args: Args, name: string): number[] {
  return args.slice(2).map((text) => numberIn(text, name));
}

function isFraction(value: number): boolean {
  return value >= 0 && value <= 1;
}

/** Redis has no estimate from a lone value, which it leaves unmerged. */
function estimate(stored: StoredDigest, from: (digest: TDigest) => number): number {
  const digest = stored.merged();
  return digest.merged === 0 ? Number.NaN : from(digest);
}

function replyDoubles({ reply }: Call, values: number[]): void {
  reply.array(values.length);
  for (const value of values) reply.double(value);
}

/** An exact half goes to the nearer end of the order. */
function rankOf(stored: StoredDigest, value: number, isReversed: boolean): Int64 {
  const { size, min, max } = stored.current;
  if (size === 0) return -2;
  if (value < min || value > max) return value < min === isReversed ? size : -1;
  const below = estimate(stored, (digest) => digest.cdf(value)) * size;
  // What x86 makes of NaN.
  if (Number.isNaN(below)) return INT64_MIN;
  return isReversed ? size - Math.round(below) : -Math.round(-below) + 0;
}

function valueAt(stored: StoredDigest, rank: number, isReversed: boolean): number {
  const { size, min, max } = stored.current;
  if (size === 0 || rank === 0) return isReversed ? max : min;
  if (rank >= size) return isReversed ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY;
  return stored.merged().quantile((isReversed ? size - rank - 1 : rank) / size);
}

function rankCommand(name: string, isReversed: boolean): ExtensionCommand {
  return {
    ...readsFast,
    name,
    arity: -3,
    syntax: 'key value [value ...]',
    reply: 'int[]',
    summary: `Estimates how many values of a t-digest are ${isReversed ? 'above' : 'below'} each of these.`,
    run(call, args) {
      const stored = read(call, args[1]);
      const values = numbersIn(args, 'value');
      call.reply.array(values.length);
      for (const value of values) call.reply.integer(rankOf(stored, value, isReversed));
    },
  };
}

function byRankCommand(name: string, isReversed: boolean): ExtensionCommand {
  return {
    ...readsFast,
    name,
    arity: -3,
    syntax: 'key rank [rank ...]',
    reply: 'text[]',
    summary: `Estimates the values of a t-digest at ranks from the ${isReversed ? 'greatest' : 'least'}.`,
    run(call, args) {
      const stored = read(call, args[1]);
      const ranks = args.slice(2).map((text) => {
        const rank = Number(integerOr(text, 'ERR T-Digest: error parsing rank'));
        return rank >= 0 ? rank : refuse('ERR T-Digest: rank needs to be non negative');
      });
      replyDoubles(
        call,
        ranks.map((rank) => valueAt(stored, rank, isReversed)),
      );
    },
  };
}

function extremeCommand(extreme: 'min' | 'max'): ExtensionCommand {
  return {
    ...readsFast,
    name: `tdigest.${extreme}`,
    arity: 2,
    syntax: 'key',
    reply: 'text',
    summary: `Gives the ${extreme === 'min' ? 'least' : 'greatest'} value of a t-digest.`,
    run: (call, args) => call.reply.double(read(call, args[1]).current[extreme]),
  };
}

function merge(call: Call, args: Args): void {
  const isPresent = exists(call, args[1], T_DIGEST);
  const count = positiveOr(
    args[2],
    'ERR T-Digest: error parsing numkeys',
    'ERR T-Digest: numkeys needs to be a positive integer',
  );
  if (count > args.length - 3) refuseArity(args);
  let compression: number | undefined;
  let keepsOwn = isPresent;
  for (let at = 3 + count; at < args.length; at++) {
    if (args[at].is('override')) keepsOwn = false;
    else if (args[at].is('compression')) compression = compressionIn(args[++at] ?? refuseArity(args));
    else refuse(WRONG_KEYWORD);
  }
  const keys = args.slice(3, 3 + count);
  const sources = (keepsOwn ? [args[1], ...keys] : keys).map((key) => read(call, key));
  compression ??= (keepsOwn ? [sources[0]] : sources).reduce(
    (most, { current }) => Math.max(most, current.compression),
    0,
  );
  create(call, args[1], T_DIGEST, () => {
    const merged = new TDigest({ compression }, call);
    try {
      for (const source of sources) merged.merge(source.merged());
    } catch (error) {
      merged.centroids.free();
      throw error;
    }
    return new StoredDigest(merged);
  });
  call.reply.ok();
}

export const T_DIGEST_COMMANDS: ExtensionCommand[] = [
  {
    ...writesFast,
    name: 'tdigest.create',
    arity: -2,
    syntax: 'key [COMPRESSION compression]',
    reply: 'ok',
    summary: 'Makes an empty t-digest.',
    run(call, args) {
      if (args.length !== 2 && args.length !== 4) refuseArity(args);
      if (exists(call, args[1], T_DIGEST)) refuse('ERR T-Digest: key already exists');
      if (args.length === 4 && !args[2].is('compression')) refuse(WRONG_KEYWORD);
      const compression = args.length === 4 ? compressionIn(args[3]) : undefined;
      create(call, args[1], T_DIGEST, () => new StoredDigest(new TDigest({ compression }, call)));
      call.reply.ok();
    },
  },
  {
    ...writesFast,
    name: 'tdigest.reset',
    arity: 2,
    syntax: 'key',
    reply: 'ok',
    summary: 'Empties a t-digest.',
    run(call, args) {
      const stored = call.write(args[1], T_DIGEST) ?? refuse(NO_KEY);
      stored.keep(stored.current).clear();
      call.reply.ok();
    },
  },
  {
    ...writes,
    name: 'tdigest.add',
    arity: -3,
    syntax: 'key value [value ...]',
    reply: 'ok',
    summary: 'Adds values to a t-digest.',
    run(call, args) {
      const stored = call.write(args[1], T_DIGEST) ?? refuse(NO_KEY);
      const values: number[] = [];
      for (let i = 2; i < args.length; i++) {
        const value = doubleOr(args[i], BAD_VALUE);
        if (!Number.isFinite(value)) refuse('ERR T-Digest: val parameter needs to be a finite number');
        values.push(value);
      }
      withinLimits(() => stored.makeRoom(values.length));
      const digest = stored.settle(call, args[1], args);
      for (const value of values) digest.add(value);
      call.reply.ok();
    },
  },
  {
    ...writes,
    name: 'tdigest.merge',
    arity: -4,
    keys: [...writes.keys, { countAt: 2, flags: 'RO' }],
    syntax: 'destination numkeys source [source ...] [COMPRESSION compression] [OVERRIDE]',
    reply: 'ok',
    summary: 'Merges t-digests into one.',
    run: merge,
  },
  extremeCommand('min'),
  extremeCommand('max'),
  {
    ...readsFast,
    name: 'tdigest.quantile',
    arity: -3,
    syntax: 'key quantile [quantile ...]',
    reply: 'text[]',
    summary: 'Estimates the values of a t-digest at quantiles.',
    run(call, args) {
      const stored = read(call, args[1]);
      const fractions = args.slice(2).map((text) => {
        const fraction = numberIn(text, 'quantile');
        return isFraction(fraction) ? fraction : refuse('ERR T-Digest: quantile should be in [0,1]');
      });
      replyDoubles(
        call,
        fractions.map((fraction) => estimate(stored, (digest) => digest.quantile(fraction))),
      );
    },
  },
  {
    ...readsFast,
    name: 'tdigest.cdf',
    arity: -3,
    syntax: 'key value [value ...]',
    reply: 'text[]',
    summary: 'Estimates the share of the values of a t-digest that is below each of these.',
    run(call, args) {
      const stored = read(call, args[1]);
      replyDoubles(
        call,
        numbersIn(args, 'cdf').map((value) => estimate(stored, (digest) => digest.cdf(value))),
      );
      if (call.isReplaying) stored.isCopyAgreed = true;
    },
  },
  rankCommand('tdigest.rank', false),
  rankCommand('tdigest.revrank', true),
  byRankCommand('tdigest.byrank', false),
  byRankCommand('tdigest.byrevrank', true),
  {
    ...reads,
    name: 'tdigest.trimmed_mean',
    arity: 4,
    syntax: 'key low_cut_quantile high_cut_quantile',
    reply: 'text',
    summary: 'Estimates the mean of the values of a t-digest between two quantiles.',
    run(call, args) {
      const stored = read(call, args[1]);
      const low = numberIn(args[2], 'low_cut_percentile');
      const high = numberIn(args[3], 'high_cut_percentile');
      if (!isFraction(low) || !isFraction(high))
        refuse('ERR T-Digest: low_cut_percentile and high_cut_percentile should be in [0,1]');
      if (low >= high) refuse('ERR T-Digest: low_cut_percentile should be lower than high_cut_percentile');
      call.reply.double(estimate(stored, (digest) => digest.trimmedMean(low, high)));
    },
  },
  {
    ...readsFast,
    name: 'tdigest.info',
    arity: 2,
    syntax: 'key',
    reply: '(status | int)[]',
    summary: "Reports a t-digest's size and counts.",
    run(call, args) {
      const digest = read(call, args[1]).current;
      replyFields(call, {
        Compression: digest.compression,
        Capacity: digest.capacity,
        'Merged nodes': digest.merged,
        'Unmerged nodes': digest.waiting,
        'Merged weight': digest.mergedWeight,
        'Unmerged weight': digest.waitingWeight,
        Observations: digest.size,
        'Total compressions': digest.merges,
        'Memory usage': 80 + CENTROID_BYTES * digest.capacity,
      });
    },
  },
];
