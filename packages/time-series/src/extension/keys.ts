// Opening and creating series. All that a setting decides is spelled out for the AOF and replicas.

import { Slice } from '@russet/bytes/internals';
import { type Call, ReplyError } from '@russet/keyspace';
import { ChunkList } from '../chunks/chunk-list';
import { Rule } from '../rule';
import type { DuplicatePolicy, Links } from '../series';
import { refuse } from './arguments';
import { expiringFinderIn, ruleInto } from './links';
import type { Options } from './options';
import * as settings from './settings';
import { StoredSeries } from './stored-series';
import { SERIES } from './type';

/** It has a second code before Redis's usual one. */
const WRONG_TYPE = 'ERR WRONGTYPE Operation against a key holding the wrong kind of value';

export function readSeries(call: Call, key: Slice): StoredSeries {
  try {
    return call.read(key, SERIES) ?? refuse('the key does not exist');
  } catch (error) {
    throw hasOtherType(call, key) ? new ReplyError(WRONG_TYPE) : error;
  }
}

export function writeSeries(call: Call, key: Slice): StoredSeries {
  return writeIfPresent(call, key) ?? refuse('the key does not exist');
}

/** `wrongType` is the error for a key of another type. */
export function writeIfPresent(call: Call, key: Slice, wrongType = WRONG_TYPE): StoredSeries | undefined {
  try {
    return call.write(key, SERIES);
  } catch (error) {
    throw hasOtherType(call, key) ? new ReplyError(wrongType) : error;
  }
}

export function hasOtherType(call: Call, key: Slice): boolean {
  return (call.typeOf(key) ?? SERIES.name) !== SERIES.name;
}

export function createSeries(call: Call, key: Slice, options: Options): StoredSeries {
  const { isCompressed, chunkSize = call.setting(settings.CHUNK_SIZE), labels = [] } = options;
  const series = new StoredSeries(new ChunkList(call.heap, isCompressed, chunkSize));
  series.retention = options.retention ?? call.setting(settings.RETENTION);
  series.policy = options.policy ?? call.setting<DuplicatePolicy>(settings.DUPLICATE_POLICY);
  series.ignoreTime = options.ignore?.[0] ?? call.setting(settings.IGNORE_TIME);
  series.ignoreValue = options.ignore?.[1] ?? call.setting(settings.IGNORE_VALUE);
  series.labels = labels;
  call.store(key, SERIES, series);
  if (!call.isPropagating) return series;
  call.propagateAll([
    ...['TS.CREATE', key, 'RETENTION', series.retention, 'CHUNK_SIZE', chunkSize],
    ...['ENCODING', isCompressed ? 'COMPRESSED' : 'UNCOMPRESSED', 'DUPLICATE_POLICY', series.policy],
    ...['IGNORE', series.ignoreTime, series.ignoreValue, 'LABELS', ...labels.map(Slice.fromLatin1)],
  ]);
  return series;
}

/** For a series that its first sample creates. A compaction whose key is taken, or in another slot, is left out. */
export function createWithCompactions(call: Call, key: Slice, options: Options): StoredSeries {
  const series = createSeries(call, key, options);
  for (const { aggregator, duration, retention, align } of settings.policyRules(
    call.setting(settings.COMPACTION_POLICY),
  )) {
    const name = aggregator.toUpperCase();
    const targetKey = Slice.fromLatin1(
      [series.key, name, duration, ...(align === 0 ? [] : [align])].join('_'),
    );
    if (!call.sharesSlot(key, targetKey) || call.typeOf(targetKey) !== undefined) continue;
    const target = createSeries(call, targetKey, {
      retention,
      isCompressed: call.setting(settings.COMPACTION_ENCODING) === 'compressed',
      labels: [...series.labels, 'aggregation', name, 'time_bucket', String(duration)],
    });
    link(series, target, new Rule(target.key, aggregator, duration, align));
    call.propagateAll(['TS.CREATERULE', key, targetKey, 'AGGREGATION', name, duration, align]);
  }
  return series;
}

export function link(source: StoredSeries, target: StoredSeries, rule: Rule<string>): void {
  source.rules = [...source.rules, rule];
  target.source = source.key;
}

/** The way from a series to its compactions, during one command. */
export class CallLinks implements Links<string> {
  constructor(private readonly call: Call) {}

  holds(source: StoredSeries, { target }: Rule<string>): boolean {
    return expiringFinderIn(this.call, SERIES)(target)?.source === source.key;
  }

  target({ target }: Rule<string>, isClosing: boolean): StoredSeries {
    const key = Slice.fromLatin1(target);
    if (isClosing) this.call.notify(key, 'ts.add:dest');
    return this.call.write(key, SERIES) as StoredSeries;
  }

  isTarget(series: StoredSeries): boolean {
    return ruleInto(series, expiringFinderIn(this.call, SERIES)) !== undefined;
  }
}
