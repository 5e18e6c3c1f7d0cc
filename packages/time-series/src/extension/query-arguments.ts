import { type Int64, parseDouble, type Slice } from '@russet/bytes/internals';
import { isSelective, type Matcher } from '../label-index';
import { type Aggregation, MAX_EMPTY_BUCKETS } from '../query/buckets';
import type { Query } from '../query/query';
import { AGGREGATORS, type Aggregator } from '../query/tally';
import { END_OF_TIME, earlier, later } from '../time';
import { type Args, indexOf, integerAt, refuse, refuseArity, timeAt } from './arguments';
import { named } from './settings';

export const MAX_AGGREGATORS = 16;

export function readBounds(args: Args, at: number): { from: Int64; to: Int64 } {
  return {
    from: args[at].is('-') ? 0 : (timeAt(args, at) ?? refuse('wrong fromTimestamp')),
    to: args[at + 1].is('+') ? END_OF_TIME : (timeAt(args, at + 1) ?? refuse('wrong toTimestamp')),
  };
}

/** The two bounds are at `at`, and the options follow. */
export function readQuery(args: Args, at: number, isReversed: boolean): Query {
  const { from, to } = readBounds(args, at);
  const first = at + 2;
  const count = readCount(args, first);
  const aggregation = readAggregation(args, first);
  const alignAt = indexOf(args, 'align', first);
  if (alignAt >= 0) {
    if (alignAt + 1 === args.length) refuseArity(args);
    const word = args[alignAt + 1];
    const isStart = word.is('start') || word.is('-');
    const isEnd = word.is('end') || word.is('+');
    const align = isStart
      ? from
      : isEnd
        ? to
        : (timeAt(args, alignAt + 1) ?? refuse('unknown ALIGN parameter'));
    if (aggregation === undefined) refuse('ALIGN parameter can only be used with AGGREGATION');
    if (isStart && args[at].is('-')) refuse('start alignment can only be used with explicit start timestamp');
    if (isEnd && args[at + 1].is('+')) refuse('end alignment can only be used with explicit end timestamp');
    aggregation.align = align;
  }
  return {
    from,
    to,
    isReversed,
    count,
    aggregation,
    values: readValues(args, first),
    times: readTimes(args, first),
  };
}

/** What follows the word AGGREGATION. */
export function readBuckets(args: Args, at: number): { aggregators: Aggregator[]; duration: Int64 } {
  const duration = integerAt(args, at + 1) ?? refuse("Couldn't parse AGGREGATION");
  const names = args[at].latin1().split(',', MAX_AGGREGATORS + 1);
  if (names.length > MAX_AGGREGATORS) refuse(`Too many aggregation types: the limit is ${MAX_AGGREGATORS}`);
  const aggregators = names.map((name) => {
    if (name === '' && names.length > 1) refuse('Empty aggregation type in list');
    return named(AGGREGATORS, name) ?? refuse('Unknown aggregation type');
  });
  if (duration <= 0) refuse('bucketDuration must be greater than zero');
  return { aggregators, duration };
}

function readCount(args: Args, first: number): number {
  let at = indexOf(args, 'count', first);
  // It is also the name of an aggregator.
  while (at >= 0 && ['aggregation', 'reduce', 'groupby'].some((word) => args[at - 1].is(word)))
    at = indexOf(args, 'count', at + 1);
  if (at < 0) return Number.POSITIVE_INFINITY;
  if (at + 1 === args.length) refuse('COUNT argument is missing');
  const count = integerAt(args, at + 1) ?? refuse("Couldn't parse COUNT");
  return count > 0 ? Number(count) : refuse('Invalid COUNT value');
}

function readAggregation(args: Args, first: number): Aggregation | undefined {
  const at = indexOf(args, 'aggregation', first);
  if (at < 0) return undefined;
  const { aggregators, duration } = readBuckets(args, at + 1);
  const emptyAt = indexOf(args, 'empty', first);
  const stampAt = indexOf(args, 'buckettimestamp', first);
  if (emptyAt >= 0 && emptyAt !== at + 3 && emptyAt !== at + 5)
    refuse('EMPTY flag should be the 3rd or 5th flag after AGGREGATION flag');
  if (stampAt >= 0 && stampAt !== at + 3 && stampAt !== at + 4)
    refuse('BUCKETTIMESTAMP flag should be the 3rd or 4th flag after AGGREGATION flag');
  if (stampAt + 1 === args.length) refuseArity(args);
  const stamp = stampAt < 0 ? 'start' : readStamp(args[stampAt + 1]);
  return {
    aggregators,
    duration,
    align: 0,
    stamp,
    empty: emptyAt < 0 ? undefined : { left: MAX_EMPTY_BUCKETS },
  };
}

function readStamp(word: Slice): Aggregation['stamp'] {
  if (word.is('-') || word.is('start')) return 'start';
  if (word.is('~') || word.is('mid')) return 'mid';
  return word.is('+') || word.is('end') ? 'end' : refuse('unknown BUCKETTIMESTAMP parameter');
}

function readValues(args: Args, first: number): Query['values'] {
  const at = indexOf(args, 'filter_by_value', first);
  if (at < 0) return undefined;
  if (at + 2 >= args.length) refuse('FILTER_BY_VALUE one or more arguments are missing');
  return {
    min: parseDouble(args[at + 1]) ?? refuse("Couldn't parse MIN"),
    max: parseDouble(args[at + 2]) ?? refuse("Couldn't parse MAX"),
  };
}

function readTimes(args: Args, first: number): Query['times'] {
  let at = indexOf(args, 'filter_by_ts', first);
  if (at < 0) return undefined;
  const times: Int64[] = [];
  for (let time = timeAt(args, ++at); time !== undefined; time = timeAt(args, ++at)) times.push(time);
  if (times.length === 0) refuse('FILTER_BY_TS one or more arguments are missing');
  return { all: new Set(times), first: times.reduce(earlier), last: times.reduce(later) };
}

/** True for all labels, or else the names of those that are wanted. */
export type ShownLabels = true | string[];

export function readShownLabels(args: Args, first: number): ShownLabels {
  const wantsAll = indexOf(args, 'withlabels', first) >= 0;
  let at = indexOf(args, 'selected_labels', first);
  if (at < 0) return wantsAll || [];
  if (wantsAll) refuse('cannot accept WITHLABELS and SELECT_LABELS together');
  // ALIGN and LATEST do not end the list in Redis either.
  const enders = ['filter', 'filter_by_ts', 'filter_by_value', 'count', 'aggregation', 'groupby', 'reduce'];
  const names: string[] = [];
  while (++at < args.length && !enders.some((word) => args[at].is(word))) names.push(args[at].latin1());
  return names.length > 0 ? names : refuse('SELECT_LABELS should have at least 1 parameter');
}

export function readMatchers(expressions: Args): Matcher[] {
  const matchers = expressions.map((text) => parseMatcher(text.latin1()) ?? refuse('failed parsing labels'));
  return matchers.some(isSelective) ? matchers : refuse('please provide at least one matcher');
}

/** `name=value`, `name=(a,b)` or `name=`, or the same with `!=`. */
function parseMatcher(text: string): Matcher | undefined {
  const sign = text.indexOf('=');
  if (sign < 0) return undefined;
  const isUnequal = text[sign - 1] === '!';
  const name = text.slice(0, isUnequal ? sign - 1 : sign);
  const value = text.slice(sign).replace(/^=+/, '');
  if (name === '' && value === '') return undefined;
  if (name === '' || value === '') return { name: name || value, values: undefined, isNegated: !isUnequal };
  if (value[0] !== '(') return { name, values: new Set([value]), isNegated: isUnequal };
  const values = value === '()' ? [] : value.slice(1, -1).split(',');
  return value.endsWith(')') && !values.includes('')
    ? { name, values: new Set(values), isNegated: isUnequal }
    : undefined;
}
