import type { Call, ExtensionCommand } from '@russet/keyspace';
import { rowsOf } from '../query/query';
import type { Readable } from '../query/selection';
import { indexOf, refuse, refuseArity } from './arguments';
import { readSeries } from './keys';
import { type Finder, finderIn, latestOf, liveRules, ruleInto } from './links';
import { readQuery } from './query-arguments';
import {
  refusingVastReplies,
  replyLabels,
  replyRowName,
  replyRows,
  replySample,
  replyTable,
} from './replies';
import { DUPLICATE_POLICY } from './settings';
import type { StoredSeries } from './stored-series';
import { SERIES } from './type';

export const FILTERS_SYNTAX = '[LATEST] [FILTER_BY_TS timestamp [timestamp ...]] [FILTER_BY_VALUE min max]';
export const BUCKETS_SYNTAX =
  '[COUNT count] [ALIGN align] [AGGREGATION aggregators bucketDuration [BUCKETTIMESTAMP bt] [EMPTY]]';

const ONE_KEY = [{ first: 1, flags: 'RO' }];

/** With the open bucket, if the series is a compaction. */
export function withLatest(series: StoredSeries, find: Finder): Readable {
  return { samples: series.samples, horizon: series.horizon, latest: latestOf(series, find) };
}

export const get: ExtensionCommand = {
  name: 'ts.get',
  arity: -2,
  flags: 'readonly',
  categories: 'read fast timeseries',
  keys: ONE_KEY,
  syntax: 'key [LATEST]',
  reply: '(int | status)[]',
  summary: 'Reads the last sample of a time series.',
  run(call, args) {
    if (args.length > 3) refuseArity(args);
    const series = readSeries(call, args[1]);
    if (args.length === 3 && !args[2].is('latest')) refuse('wrong 3rd argument');
    const latest = args.length === 3 ? latestOf(series, finderIn(call, SERIES)) : undefined;
    replySample(call.reply, latest ?? series.last);
  },
};

function rangeCommand(name: string, isReversed: boolean, summary: string): ExtensionCommand {
  return {
    name,
    arity: -4,
    flags: 'readonly',
    categories: 'read timeseries',
    keys: ONE_KEY,
    syntax: `key fromTimestamp toTimestamp ${FILTERS_SYNTAX} ${BUCKETS_SYNTAX}`,
    reply: '[int, ...status[]][]',
    summary,
    run(call, args) {
      const series = readSeries(call, args[1]);
      const query = readQuery(args, 2, isReversed);
      const readable = indexOf(args, 'latest', 4) < 0 ? series : withLatest(series, finderIn(call, SERIES));
      refusingVastReplies(() => replyRows(call.reply, rowsOf(readable, query), query));
    },
  };
}

export const range = rangeCommand(
  'ts.range',
  false,
  'Reads or aggregates the samples between two timestamps.',
);
export const revrange = rangeCommand(
  'ts.revrange',
  true,
  'Reads or aggregates the samples between two timestamps, newest first.',
);

export const info: ExtensionCommand = {
  name: 'ts.info',
  arity: -2,
  flags: 'readonly',
  categories: 'read fast timeseries',
  keys: ONE_KEY,
  syntax: 'key [DEBUG]',
  reply: 'any[]',
  summary: 'Describes a time series.',
  run(call, args) {
    if (args.length > 3) refuseArity(args);
    const series = readSeries(call, args[1]);
    const isDebug = args.length === 3 && args[2].is('debug');
    call.reply.map(isDebug ? 16 : 14);
    replyInfo(call, series);
    if (isDebug) replyChunks(call, series);
  },
};

/** Writes the name of a field, and gives the writer for its value. */
function field({ reply }: Call, name: string): Call['reply'] {
  reply.status(name);
  return reply;
}

function replyInfo(call: Call, series: StoredSeries): void {
  const { reply } = call;
  const { samples, retained } = series;
  const find = finderIn(call, SERIES);
  field(call, 'totalSamples').integer(retained.count);
  field(call, 'memoryUsage').integer(series.objectBytes + samples.blockBytes);
  field(call, 'firstTimestamp').integer(retained.firstTime);
  field(call, 'lastTimestamp').integer(series.lastTime);
  field(call, 'retentionTime').integer(series.retention);
  field(call, 'chunkCount').integer(samples.chunks.length);
  field(call, 'chunkSize').integer(samples.chunkSize);
  field(call, 'chunkType').status(samples.isCompressed ? 'compressed' : 'uncompressed');
  field(call, 'duplicatePolicy').status(series.policy ?? call.setting(DUPLICATE_POLICY));
  replyLabels(field(call, 'labels'), series.labels, true);
  if (ruleInto(series, find)) field(call, 'sourceKey').text(series.source as string);
  else field(call, 'sourceKey').null();
  const rules = liveRules(series, find);
  replyTable(field(call, 'rules'), rules.length);
  for (const { target, duration, aggregator, align } of rules) {
    replyRowName(reply, target, 3);
    reply.integer(duration);
    reply.status(aggregator.toUpperCase());
    reply.integer(align);
  }
  field(call, 'ignoreMaxTimeDiff').integer(series.ignoreTime);
  field(call, 'ignoreMaxValDiff').double(series.ignoreValue);
}

function replyChunks(call: Call, { key, samples }: StoredSeries): void {
  field(call, 'keySelfName').text(key);
  field(call, 'Chunks').array(samples.chunks.length);
  for (const { count, firstTime, lastTime, size } of samples.chunks) {
    call.reply.map(5);
    field(call, 'startTimestamp').integer(count === 0 ? -1 : firstTime);
    field(call, 'endTimestamp').integer(count === 0 ? -1 : lastTime);
    field(call, 'samples').integer(count);
    field(call, 'size').integer(size);
    field(call, 'bytesPerSample').double(count === 0 ? 0 : Math.fround(size / count));
  }
}
